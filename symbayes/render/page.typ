// The page, and the helpers that pdf.py calls.
#set page(paper: "a4", margin: (x: 2.25cm, top: 2.2cm, bottom: 2.2cm), numbering: "1")
#set text(font: "New Computer Modern", size: 11pt, hyphenate: false, ligatures: false)
#set par(spacing: 1em)
#show heading: set text(size: 11pt)
#show heading.where(level: 1): set text(size: 13pt)
#show heading: set block(above: 1.6em, below: 0.9em)

#let title-line(body) = block(width: 100%, below: 1.8em, align(center, text(17pt, body)))
#let lead-in(body) = block(sticky: true, body)
#let closing(body) = block(above: 1.2em, breakable: false, text(9.5pt, style: "italic", body))

// Shrinks anything whose width was underestimated, so that nothing enters the margin.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  if width <= room.width { body } else { scale(room.width / width * 100%, reflow: true, box(width: width, body)) }
})

// Lines and cells take the height of their formulas, and no less than that of a bracket.
#let spacious(body) = {
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  box(height: 1em, baseline: 0.25em)
  body
}

// Fitting doubles the work, so only `wide` lines get it.
#let working(wide, ..lines) = context pad(left: 1.5em, {
  let fit = if wide { fitted } else { body => body }
  let margin = calc.max(..lines.pos().map(line => measure(line.at(0)).width))
  let last = lines.pos().len() - 1
  for (index, (left, right, note)) in lines.pos().enumerate() {
    let formula = box(h(margin - measure(left).width) + left + right)
    block(above: 0.6em, below: 0.6em, breakable: false, sticky: index < last and (index == 0 or index == last - 1), fit(spacious({
      formula
      h(1em)
      h(1fr)
      box(text(9pt, fill: luma(30%), note))
    })))
  }
})

#let ruled(caption, columns, aligns, header, rows, footer, is-tall) = {
  if caption != none { block(width: 100%, sticky: true, above: 1.4em, below: 0.6em, align(center, caption)) }
  let cells(line) = line.map(cell => table.cell(breakable: false, spacious(cell)))
  let rule = table.hline(stroke: 0.4pt)
  // Many rows of wrapped text are tall, and need room between them to be told apart.
  let is-prose = columns.any(width => width != auto) and rows.len() > 6 * columns.len()
  let is-plain = not is-tall and columns.all(width => width == auto)
  align(center, block(breakable: is-prose or rows.len() > 12 * columns.len(), below: 1.4em, table(
    columns: columns,
    align: aligns.map(side => side + horizon),
    stroke: none,
    inset: (x: 0.55em, y: if is-prose { 0.55em } else if is-plain { 0.22em } else { 0.35em }),
    table.hline(stroke: 0.8pt),
    ..if header != () { (table.header(..cells(header), rule),) },
    ..cells(rows),
    ..if footer != () { (rule, ..cells(footer)) },
    table.hline(stroke: 0.8pt),
  )))
}

// The closing line takes what is above it along, so that it never has a page to itself.
#let before-closing(body) = block(width: 100%, sticky: true, above: 0.6em, body)
// A picture that nearly fits under the working, with the closing line, is shrunk so that both do.
#let plot(source, width) = {
  block(height: 0pt, above: 0pt, below: 0pt)[#metadata(none)<above-plot>]
  context {
    let drawn(share) = image(bytes(source), format: "svg", width: width * share)
    let top = query(selector(<above-plot>).before(here())).last().location().position().y
    let room = if page.height == auto { 0pt } else { page.height - page.margin.bottom - top - 6.5em.to-absolute() }
    let share = room / measure(drawn(1)).height
    let shown = drawn(if 0.65 < share and share < 1 { share } else { 1 })
    block(width: 100%, sticky: true, above: 1.2em, align(center, shown))
  }
}
