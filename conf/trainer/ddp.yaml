defaults: [gpu, _self_]

devices: auto # every visible GPU
