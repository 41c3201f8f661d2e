// Draws each element that has a data-chart attribute; monitor/web/trends.py writes those.
"use strict";
(() => {
  const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3], [4, 4], [14, 5]];
  const percent = (share) => `${(100 * share).toFixed(1)}%`;

  // A canvas can't read the style sheet's colours, so an element resolves them.
  function colour(variable, className = "") {
    const probe = document.body.appendChild(Object.assign(document.createElement("i"), { className }));
    probe.style.color = `var(${variable})`;
    const value = getComputedStyle(probe).color;
    probe.remove();
    return value;
  }
  const faint = (rgb, alpha) => rgb.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);

  // Circle, square, triangle, diamond, triangle on its tip, pentagon: the shapes of the key.
  const SHAPES = [[24, 0], [4, 45], [3, -90], [4, 0], [3, 90], [5, -90]];
  function trace(context, shape, x, y, radius) {
    const [corners, turn] = SHAPES[shape];
    context.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = ((turn + (360 * corner) / corners) * Math.PI) / 180;
      const reach = corners < 6 ? 1.25 * radius : radius;
      context.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
    }
    context.closePath();
  }

  // A thin sample is hollow. A point with no neighbour has no band or line, so it gets a bar for its interval.
  function drawPoints(plot, chart, hues, paper) {
    const context = plot.ctx;
    context.save();
    context.setLineDash([]);
    chart.series.forEach(({ points }, index) => {
      points.forEach((point, at) => {
        if (!point) return;
        const alone = !points[at - 1] && !points[at + 1];
        if (chart.small && !alone) return;
        const x = plot.valToPos(at, "x", true);
        const y = (share) => plot.valToPos(Math.min(share, plot.scales.y.max), "y", true);
        if (alone && !chart.small) {
          context.fillStyle = faint(hues[index], 0.2);
          context.fillRect(x - 3 * uPlot.pxRatio, y(point.high), 6 * uPlot.pxRatio, y(point.low) - y(point.high));
        }
        trace(context, index, x, y(point.rate), (chart.small ? 1.2 : 3.2) * uPlot.pxRatio);
        context.lineWidth = 1.5 * uPlot.pxRatio;
        context.strokeStyle = hues[index];
        context.fillStyle = point.thin && !chart.small ? paper : hues[index];
        context.fill();
        context.stroke();
      });
    });
    context.restore();
  }

  function describe(point) {
    if (!point) return "–";
    const articles = `${point.articles} article${point.articles === 1 ? "" : "s"}${point.thin ? ", a thin sample" : ""}`;
    return `${percent(point.rate)} (${percent(point.low)} to ${percent(point.high)}; ${articles})`;
  }

  function draw(element, chart, { hues, soft, rule, paper }) {
    const label = (at) => chart.periods[at] ?? "";
    const data = [chart.periods.map((_, at) => at)];
    const series = [{ label: "Period", value: (_, at) => label(at) || "–" }];
    const bands = [];
    chart.series.forEach(({ name, points }, index) => {
      const column = (field) => data.push(points.map((point) => point?.[field] ?? null)) - 1;
      column("rate");
      series.push({
        label: name,
        stroke: hues[index],
        width: chart.small ? 1.5 : 2,
        dash: DASHES[index].map((length) => length * uPlot.pxRatio),
        points: { show: false },
        value: (_plot, _value, _series, at) => describe(points[at]),
      });
      if (chart.small) return;
      bands.push({ series: [column("high"), column("low")], fill: faint(hues[index], chart.series.length > 1 ? 0.1 : 0.17) });
      series.push(...[0, 1].map(() => ({ stroke: "transparent", points: { show: false }, class: "bound" })));
    });
    const axis = { show: !chart.small, stroke: soft, font: "12px system-ui, sans-serif", ticks: { show: false } };
    const steps = [1, 2, 3, 4, 6, 12, 24, 36, 60, 120, 240, 600, 1200, 6000];
    const plot = new uPlot(
      {
        width: element.clientWidth,
        height: chart.small ? element.clientHeight : 280,
        padding: chart.small ? [3, 3, 3, 3] : [10, 30, 0, 0],
        legend: { show: !chart.small },
        cursor: { show: !chart.small, y: false, drag: { x: false }, points: { show: false } },
        scales: { x: { time: false, range: [-0.5, chart.periods.length - 0.5] }, y: { range: [0, chart.top] } },
        axes: [
          { ...axis, size: 32, space: 8 * label(0).length + 12, incrs: steps, grid: { show: false }, values: (_, ats) => ats.map(label) },
          { ...axis, size: 48, grid: { stroke: rule, width: 1 }, values: (_, shares) => shares.map((share) => `${+(100 * share).toFixed(2)}%`) },
        ],
        series,
        bands,
        hooks: { draw: [(drawn) => drawPoints(drawn, chart, hues, paper)] },
      },
      data,
      element,
    );
    element.querySelectorAll(".bound").forEach((row) => row.remove());
    if (chart.links) {
      element.dataset.linked = "";
      plot.over.addEventListener("click", () => {
        const link = chart.links[plot.cursor.idx];
        // A finger can't hover, so its tap shows the figures instead.
        if (link && matchMedia("(hover: hover)").matches) location.assign(link);
      });
    }
    return plot;
  }

  let plots = [];
  function drawAll() {
    plots.forEach((plot) => plot.destroy());
    const hues = SHAPES.map((_, index) => colour("--hue", `series-${index}`));
    const palette = { hues, soft: colour("--soft"), rule: colour("--rule"), paper: colour("--card") };
    const shown = [...document.querySelectorAll("[data-chart]")].filter((element) => element.clientWidth);
    plots = shown.map((element) => draw(element, JSON.parse(element.dataset.chart), palette));
  }

  let width = null;
  new ResizeObserver(() => {
    if (width !== document.body.clientWidth) requestAnimationFrame(drawAll);
    width = document.body.clientWidth;
  }).observe(document.body);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  matchMedia("print").addEventListener("change", drawAll);
  addEventListener("refreshed", drawAll);
})();
