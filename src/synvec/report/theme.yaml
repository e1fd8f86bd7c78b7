# The look of every chart, as a Vega-Lite config.
font: Liberation Sans, Arial, Helvetica, sans-serif
padding: {left: 14, right: 14, top: 5, bottom: 5} # a viewer's font may be wider
autosize: {type: fit-x, contains: padding}
view: {stroke: null}
concat: {spacing: 12}
axis:
  labelFontSize: 8
  titleFontSize: 8
  titleFontWeight: normal
  gridColor: "#ececec"
  labelOverlap: true
  labelSeparation: 3
axisQuantitative: {tickCount: 4}
axisDiscrete: {labelAngle: 0}
scale: {zero: false, continuousPadding: 8}
legend:
  labelFontSize: 8
  titleFontSize: 8
  titleFontWeight: normal
  orient: bottom
  direction: vertical
  labelLimit: 0
  symbolOpacity: 1
  symbolSize: 36
  symbolStrokeWidth: 1
  rowPadding: 2
  offset: 6
  layout: {bottom: {anchor: end}}
range:
  category: ["#1b1b1b", "#d55e00", "#2878c8", "#009e73", "#7a7a7a", "#cc79a7", "#b58900", "#56b4e9"]
  symbol: [diamond, square, triangle-up, circle, cross, triangle-down, triangle-right, triangle-left]
  dash: [[1, 0], [4, 2], [1, 2], [6, 2, 1, 2], [9, 3], [2, 4], [6, 2, 1, 2, 1, 2], [1, 1]]
point: {opacity: 1, fillOpacity: 0.8, size: 30, strokeWidth: 1}
line: {strokeWidth: 1.1}
# The words of a map.
text: {fontSize: 8, lineBreak: "\n", fontWeight: {expr: "datum.is_asked ? 'bold' : 'normal'"}}
rule: {strokeWidth: 0.7, aria: false}
style:
  # An axis of names, none of which may be cut or left out.
  names:
    labelExpr: split(datum.label, '\n')
    # Vega centres only the first line of a label.
    labelOffset: {expr: "-4.5 * (length(split(datum.label, '\\n')) - 1)"}
    labelLimit: 0
    ticks: false
    grid: true
    tickBand: extent
    labelOverlap: false
    labelLineHeight: 9
    labelPadding: 4
    titlePadding: 8
    aria: false
