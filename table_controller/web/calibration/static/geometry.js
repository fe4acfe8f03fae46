// Perspective and lens between the felt (millimetres) and the picture (fractions). A point is [x, y].

// Below this, a slip of a pixel or two would change the barrel too much.
const LEAST_LEVERAGE = 0.03;

export const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
export const rounded = (point, digits) => point.map((value) => Number(value.toFixed(digits)));
export const middle = (points) => points.reduce(plus).map((sum) => sum / points.length);

/** The step of `length` on a compass bearing: 0 is towards the dealer's edge. */
export function step(bearingDeg, length) {
  const angle = (bearingDeg * Math.PI) / 180;
  return [length * Math.sin(angle), -length * Math.cos(angle)];
}

export const bearingDeg = ([x, y]) => (Math.atan2(x, -y) * 180) / Math.PI;

/** Whether the points go clockwise round a shape with no dent and no corner that is all but straight. */
export function isConvex(points) {
  const turns = points.map((point, at) => {
    const [a, b] = [minus(point, points.at(at - 1)), minus(points[(at + 1) % points.length], point)];
    return (a[0] * b[1] - a[1] * b[0]) / (Math.hypot(...a) * Math.hypot(...b));
  });
  return turns.every((turn) => turn > 0.1);
}

/** The function that takes four points to four others, and every other point with them. */
export function perspective(from, to) {
  let rows = from.flatMap(([x, y], at) => {
    const [u, v] = to[at];
    return [[x, y, 1, 0, 0, 0, -u * x, -u * y, u], [0, 0, 0, x, y, 1, -v * x, -v * y, v]];
  });
  for (let column = 0; column < 8; column++) {
    rows.push(...rows.splice(column).sort((a, b) => Math.abs(b[column]) - Math.abs(a[column])));
    const pivot = rows[column].map((value) => value / rows[column][column]);
    rows = rows.map((row, at) => (at === column ? pivot : row.map((value, n) => value - row[column] * pivot[n])));
  }
  const m = rows.map((row) => row[8]);
  return ([x, y]) => {
    const depth = m[6] * x + m[7] * y + 1;
    return [(m[0] * x + m[1] * y + m[2]) / depth, (m[3] * x + m[4] * y + m[5]) / depth];
  };
}

/** The square of a point's distance from the middle of the picture, which is 1 at a corner. */
const radiusSquared = ([x, y], aspect) => (4 * (((x - 0.5) * aspect) ** 2 + (y - 0.5) ** 2)) / (aspect ** 2 + 1);

/** As `Lens` in vision/geometry.py. */
export function lens({ barrel, aspect }) {
  const scaled = (point, scale) => point.map((value) => 0.5 + (value - 0.5) * scale);
  const bent = (point) => barrel * radiusSquared(point, aspect);
  return {
    straighten: (point) => scaled(point, 1 / (1 - bent(point))),
    bend: (point) => scaled(point, 2 / (1 + Math.sqrt(1 + 4 * bent(point)))),
    reaches: (point) => bent(point) < 1,
  };
}

/** The barrel that puts three points in a line. Null if any would do: no lens bends a line through the middle. */
export function barrelFrom(points, aspect) {
  const [a, b, c] = points.map((point) => minus(point, [0.5, 0.5]));
  const crosses = [[b, c], [c, a], [a, b]].map(([p, q]) => p[0] * q[1] - p[1] * q[0]);
  const weighted = (weigh) => crosses.reduce((sum, cross, at) => sum + cross * weigh(points[at]), 0);
  const leverage = weighted((point) => radiusSquared(point, aspect));
  return Math.abs(leverage) < LEAST_LEVERAGE ? null : weighted(() => 1) / leverage;
}

/** The points with more between them, since the lens bends a straight side. */
export const alongSides = (points, count = 12) =>
  points.flatMap((from, at) => {
    const side = minus(points[(at + 1) % points.length], from);
    return Array.from({ length: count }, (_, n) => plus(from, side.map((length) => (length * n) / count)));
  });
