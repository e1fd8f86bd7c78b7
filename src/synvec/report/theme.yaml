# The look of every chart, as a Vega-Lite config.
font: Liberation Sans, Arial, Helvetica, sans-serif
padding: {left: 18, right: 10, top: 5, bottom: 5} # a viewer's font may be wider
autosize: {type: fit-x, contains: padding}
view: {stroke: null}
axis:
  labelFontSize: 8
  titleFontSize: 8
  titleFontWeight: normal
  gridColor: "#ececec"
  labelOverlap: true
  labelSeparation: 3
legend:
  labelFontSize: 8
  titleFontSize: 8
  titleFontWeight: normal
  orient: bottom
  labelLimit: 0
  symbolOpacity: 1
  offset: 6
  gradientThickness: 6
range:
  category: ["#1b1b1b", "#d55e00", "#2878c8", "#7a7a7a", "#009e73", "#cc79a7", "#b58900", "#56b4e9"]
  symbol: [circle, square, triangle-up, diamond, cross, triangle-down]
  ramp: ["#e3e7ee", "#0b2a5b"]
point: {filled: true, opacity: 1}
line: {strokeWidth: 1.1}
rule: {color: "#777", aria: false}
bar: {color: "#475467"}
style:
  # An axis of names, none of which may be cut or left out.
  names:
    labelLimit: 0
    ticks: false
    labelOverlap: false
    labelLineHeight: 9
    labelPadding: 4
    titlePadding: 14
    aria: false
  # The values along the parallel plot's axes, and a white edge around them.
  value: {fontSize: 7.5, align: left, dx: 2, aria: false}
  halo: {stroke: white, strokeWidth: 2.5}
