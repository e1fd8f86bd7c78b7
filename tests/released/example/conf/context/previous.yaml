_target_: my_parts.Previous
