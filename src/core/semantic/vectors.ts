import type { Machine, Quantized } from "./machine";

/** A direction, in one byte for each dimension. `scale` makes its length 1. */
export interface Vector {
  steps: Int8Array;
  scale: number;
}

export function vectorOf(values: Float32Array): Vector {
  const peak = values.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  return vectorFrom(Int8Array.from(values, (value) => Math.round((value * 127) / peak)));
}

export function vectorFrom(steps: Int8Array): Vector {
  let squares = 0;
  for (const step of steps) squares += step * step;
  return { steps, scale: 1 / Math.sqrt(squares) };
}

/** For each of `probes`, its cosine with each of `targets`. There is at least one probe. */
export function cosines(machine: Machine, probes: readonly Vector[], targets: readonly Vector[]): Float32Array[] {
  const width = probes[0]!.steps.length;
  const columns = Math.ceil(targets.length / 4) * 4;
  const load = (vectors: readonly Vector[], rows: number): Quantized => {
    const matrix = machine.allocateQuantized(rows, width);
    const [steps, scales] = [machine.shorts(matrix.steps, rows * width), machine.floats(matrix.scales, rows)];
    vectors.forEach((vector, row) => {
      steps.set(vector.steps, row * width);
      scales[row] = vector.scale;
    });
    return matrix;
  };
  return machine.temporarily(() => {
    const noBias = machine.allocate(columns * 4);
    machine.floats(noBias, columns).fill(0);
    const products = machine.linear(load(probes, probes.length), load(targets, columns), noBias);
    return probes.map((_, row) => machine.floats(products + row * columns * 4, targets.length).slice());
  });
}
