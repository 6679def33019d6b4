const HEIGHT = 360, TALLEST_ROW = 15  // pixels; a row is never thinner than one
const PHONE = 640  // up to this width, an individual's card lies below the picture
const GREY = "#8a8f9880", UNUSED = "#8a8f9814"
const FRAME = `<table class="ci-grid"><tbody></tbody>
  <tbody class="crowd"><tr><td><canvas tabindex="0" role="img"
    aria-label="The population, fittest first. The arrow keys pick an individual."></canvas></td></tr></tbody>
  <tbody></tbody></table><div class="ci-note"></div>`

// A cell's bits name its colours, which share it. Grey shows only if it has no other.
function paintCell(pen, bits, colours, x, y, width, height) {
  const own = colours.filter((_, place) => (bits >> place) & 1)
  ;(own.length ? own : [bits ? GREY : UNUSED]).forEach((colour, place, all) => {
    pen.fillStyle = colour
    pen.fillRect(x + (place * width) / all.length, y, width / all.length, height)
  })
}

function paint(canvas, headings, { rows, empty, fitness, colours, picked }) {
  const pitch = Math.max(Math.min(Math.round(HEIGHT / rows.length), TALLEST_ROW), 1)
  const height = pitch > 3 ? pitch - 1 : pitch
  canvas.style.height = pitch * rows.length + "px"
  const frame = canvas.getBoundingClientRect(), pen = canvas.getContext("2d")
  canvas.width = frame.width * devicePixelRatio
  canvas.height = frame.height * devicePixelRatio
  pen.scale(devicePixelRatio, devicePixelRatio)
  const [margin, ...columns] = [...headings].map((cell) => cell.getBoundingClientRect())
  const worst = fitness.at(-1), range = fitness[0] - worst
  pen.fillStyle = "#8a8f98"
  fitness.forEach((value, rank) => {
    const length = (margin.width - 26) * (range ? (value - worst) / range : 1) + 2
    pen.fillRect(margin.width - 6 - length, rank * pitch, length, height)
  })
  columns.forEach(({ left, width }, at) => {
    for (let rank = 0, end; rank < rows.length; rank = end) {  // like cells that touch go as one
      const bits = rows[rank][at]
      for (end = rank + 1; height === pitch && rows[end]?.[at] === bits; ) end++
      paintCell(pen, bits, colours, left - frame.left, rank * pitch, width, height * (end - rank))
    }
  })
  pen.strokeStyle = pen.fillStyle = getComputedStyle(canvas).color
  pen.lineWidth = 1.5
  if (picked !== null) pen.strokeRect(17, picked * pitch - 0.5, frame.width - 18, height + 1)
  if (frame.height < 60) return
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`
  if (pitch >= 12)
    for (const rank of empty) pen.fillText("no features", margin.width + 6, (rank + 1) * pitch - 4)
  pen.rotate(-Math.PI / 2)
  pen.textAlign = "right"
  pen.fillText("fitter →", -2, 11)
}

export default function ({ data, parentElement, setTriggerValue }) {
  if (!parentElement.querySelector(".ci-grid")) parentElement.insertAdjacentHTML("beforeend", FRAME)
  const [head, crowd, foot] = parentElement.querySelectorAll("tbody")
  const canvas = crowd.querySelector("canvas"), size = data.rows.length
  head.innerHTML = data.head
  foot.innerHTML = data.foot
  parentElement.querySelector(".ci-note").textContent = data.note
  crowd.hidden = foot.hidden = size === 0
  canvas.parentElement.colSpan = head.rows[0].cells.length
  const pick = (rank) =>
    setTriggerValue("pick", { position: data.position, rank: Math.max(Math.min(rank, size - 1), 0) })
  const rankAt = (event) => Math.floor((event.offsetY / canvas.clientHeight) * size)
  canvas.onclick = (event) => pick(rankAt(event))
  canvas.onmousemove = (event) =>
    (canvas.title = `Individual ${rankAt(event) + 1}, fitness ${data.fitness[rankAt(event)]}`)
  canvas.onkeydown = (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (!move) return
    event.preventDefault()
    pick((data.picked ?? -1) + move)
  }
  canvas.repaint = () => size && paint(canvas, head.rows[0].cells, data)
  canvas.repaint()
  if (data.picked !== null && data.picked !== canvas.picked && innerWidth <= PHONE)
    setTimeout(() => document.querySelector(".st-key-pane")?.scrollIntoView({ block: "nearest" }), 300)
  canvas.picked = data.picked
  if (!canvas.watcher) (canvas.watcher = new ResizeObserver(() => canvas.repaint())).observe(head)
}
