// A route's line, and where on it a point is.

export class Path {
  constructor(shape) {
    this.points = [];
    const numbers = shape.match(/[_-~]*[?-^]/g).map(digits => {
      const value = [...digits].reduceRight((sum, digit) => sum * 32 + ((digit.charCodeAt() - 63) & 31), 0);
      return (value % 2 ? -(value + 1) : value) / 2e6;
    });
    for (let index = 0, lat = 0, lon = 0; index < numbers.length; index += 2) {
      this.points.push(L.latLng(lat += numbers[index], lon += numbers[index + 1]));
    }
    let total = 0;
    this.marks = this.points.map((point, index) => total += point.distanceTo(this.points[index - 1] ?? point));
    this.length = total;
  }

  at(metres) {
    const index = this.marks.findIndex(mark => mark > metres);
    if (index < 1) return this.points.at(index ? -1 : 0);
    const [from, to] = this.points.slice(index - 1, index + 1);
    const share = (metres - this.marks[index - 1]) / (this.marks[index] - this.marks[index - 1]);
    return L.latLng(from.lat + (to.lat - from.lat) * share, from.lng + (to.lng - from.lng) * share);
  }

  // The nearest spot in the two kilometres after `since`.
  along(point, since) {
    let best = { metres: since, off: Infinity };
    for (let metres = since; metres <= Math.min(since + 2000, this.length); metres += 5) {
      const off = this.at(metres).distanceTo(point);
      if (off < best.off - (metres - best.metres > 50 ? 15 : 0)) best = { metres, off };
    }
    return best.metres;
  }
}

export function bearing(from, to) {
  return Math.atan2((to.lng - from.lng) * Math.cos(from.lat * Math.PI / 180), to.lat - from.lat) * 180 / Math.PI;
}

export function spokenLength(metres) {
  return metres >= 995 ? `${+(metres / 1000).toFixed(1)} km` : `${Math.round(metres / 10) * 10} m`;
}
