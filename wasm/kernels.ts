/*
 * The arithmetic of a transformer encoder, in AssemblyScript, which the build compiles to WebAssembly with SIMD.
 * A `usize` is a byte offset or a byte count. Matrices are stored row by row, and rows are multiples of 16 bytes.
 */

/** Products of two such numbers can be summed 2,048 times within 32 bits. */
const LARGEST_STEP: f32 = 1023;

/** From bfloat16, which is the upper half of a float32. */
export function widen(source: usize, count: usize, target: usize): void {
  for (let at: usize = 0; at < count; at += 4) {
    v128.store(target + at * 4, i32x4.shl(v128.load16x4_u(source + at * 2), 16));
  }
}

/** Rounds each row to 16-bit steps of its own size. Integers multiply twice as fast as floats. */
export function quantize(source: usize, rows: usize, width: usize, target: usize, scales: usize): void {
  for (let row: usize = 0; row < rows; row++, source += width * 4, target += width * 2) {
    let peaks = f32x4.splat(1e-20);
    for (let at: usize = 0; at < width; at += 4) peaks = f32x4.pmax(peaks, f32x4.abs(v128.load(source + at * 4)));
    const scale = largest(peaks) / LARGEST_STEP;
    store<f32>(scales + row * 4, scale);
    const inverse = f32x4.splat(1 / scale);
    for (let at: usize = 0; at < width; at += 8) {
      const low = round(f32x4.mul(v128.load(source + at * 4), inverse));
      const high = round(f32x4.mul(v128.load(source + at * 4, 16), inverse));
      v128.store(target + at * 2, i16x8.narrow_i32x4_s(low, high));
    }
  }
}

/** input × weightsᵀ + bias, both quantized. It works on 2 rows by 4 columns at once, so an odd `rows` writes one more. */
export function linear(
  input: usize,
  inputScales: usize,
  rows: usize,
  width: usize,
  weights: usize,
  weightScales: usize,
  bias: usize,
  columns: usize,
  target: usize,
): void {
  const stride = width * 2;
  for (let column: usize = 0; column < columns; column += 4) {
    const scales = v128.load(weightScales + column * 4);
    const offsets = v128.load(bias + column * 4);
    for (let row: usize = 0; row < rows; row += 2) {
      let upper0 = i32x4.splat(0);
      let upper1 = upper0;
      let upper2 = upper0;
      let upper3 = upper0;
      let lower0 = upper0;
      let lower1 = upper0;
      let lower2 = upper0;
      let lower3 = upper0;
      let weight = weights + column * stride;
      for (let at = input + row * stride, end = at + stride; at < end; at += 16, weight += 16) {
        const upper = v128.load(at);
        const lower = v128.load(at + stride);
        let steps = v128.load(weight);
        upper0 = addProducts(upper0, upper, steps);
        lower0 = addProducts(lower0, lower, steps);
        steps = v128.load(weight + stride);
        upper1 = addProducts(upper1, upper, steps);
        lower1 = addProducts(lower1, lower, steps);
        steps = v128.load(weight + stride * 2);
        upper2 = addProducts(upper2, upper, steps);
        lower2 = addProducts(lower2, lower, steps);
        steps = v128.load(weight + stride * 3);
        upper3 = addProducts(upper3, upper, steps);
        lower3 = addProducts(lower3, lower, steps);
      }
      const cell = target + (row * columns + column) * 4;
      const upperScales = f32x4.mul(scales, v128.load32_splat(inputScales + row * 4));
      const lowerScales = f32x4.mul(scales, v128.load32_splat(inputScales + row * 4, 4));
      v128.store(cell, multiplyAdd(totals(upper0, upper1, upper2, upper3), upperScales, offsets));
      v128.store(cell + columns * 4, multiplyAdd(totals(lower0, lower1, lower2, lower3), lowerScales, offsets));
    }
  }
}

/** Self-attention. Each row of `queries` is replaced by its result. `shares` has room for `rows` + 4 floats. */
export function attend(
  queries: usize,
  keys: usize,
  values: usize,
  rows: usize,
  width: usize,
  heads: usize,
  shares: usize,
): void {
  const stride = width * 4;
  const headBytes = stride / heads;
  const sharpness = f32(1) / sqrt(f32(width / heads));
  for (let head: usize = 0; head < stride; head += headBytes) {
    for (let query = queries + head; query < queries + rows * stride; query += stride) {
      for (let row: usize = 0; row < rows; row++) {
        store<f32>(shares + row * 4, dot(query, keys + row * stride + head, headBytes) * sharpness);
      }
      const inverse = f32x4.splat(1 / exponentiate(shares, rows));
      for (let at: usize = 0; at < headBytes; at += 32) {
        let low = f32x4.splat(0);
        let high = low;
        for (let row: usize = 0, value = values + head + at; row < rows; row++, value += stride) {
          const share = v128.load32_splat(shares + row * 4);
          low = multiplyAdd(share, v128.load(value), low);
          high = multiplyAdd(share, v128.load(value, 16), high);
        }
        v128.store(query + at, f32x4.mul(low, inverse));
        v128.store(query + at, f32x4.mul(high, inverse), 16);
      }
    }
  }
}

/** Adds `change` to `state`, then applies layer normalisation to each row. */
export function addAndNormalize(
  state: usize,
  change: usize,
  rows: usize,
  width: usize,
  gain: usize,
  bias: usize,
  epsilon: f32,
): void {
  const stride = width * 4;
  for (let row: usize = 0; row < rows; row++, state += stride, change += stride) {
    let sums = f32x4.splat(0);
    for (let at: usize = 0; at < stride; at += 16) {
      v128.store(state + at, f32x4.add(v128.load(state + at), v128.load(change + at)));
      sums = f32x4.add(sums, v128.load(state + at));
    }
    const mean = f32x4.splat(sum(sums) / f32(width));
    for (let at: usize = 0; at < stride; at += 16) v128.store(state + at, f32x4.sub(v128.load(state + at), mean));
    const inverse = f32x4.splat(1 / sqrt(dot(state, state, stride) / f32(width) + epsilon));
    for (let at: usize = 0; at < stride; at += 16) {
      const normal = f32x4.mul(v128.load(state + at), inverse);
      v128.store(state + at, multiplyAdd(normal, v128.load(gain + at), v128.load(bias + at)));
    }
  }
}

/** GELU in its tanh form, written as x / (1 + e^(-2u)). It is within 0.0005 of the exact function. */
export function gelu(values: usize, count: usize): void {
  for (let at = values; at < values + count * 4; at += 16) {
    const x = v128.load(at);
    const power = f32x4.mul(x, multiplyAdd(f32x4.mul(x, x), f32x4.splat(-0.0713548), f32x4.splat(-1.5957691)));
    v128.store(at, f32x4.div(x, f32x4.add(f32x4.splat(1), exp(power))));
  }
}

/** The numerators of a softmax, in place. Returns their sum. */
function exponentiate(values: usize, count: usize): f32 {
  const end = values + count * 4;
  v128.store(end, f32x4.splat(-Infinity));
  let peaks = f32x4.splat(-Infinity);
  for (let at = values; at < end; at += 16) peaks = f32x4.pmax(peaks, v128.load(at));
  const peak = f32x4.splat(largest(peaks));
  let sums = f32x4.splat(0);
  for (let at = values; at < end; at += 16) {
    v128.store(at, exp(f32x4.sub(v128.load(at), peak)));
    sums = f32x4.add(sums, v128.load(at));
  }
  return sum(sums);
}

/** e^x as 2^whole × e^rest, with a Taylor series for the small rest. The bounds keep clear of slow subnormal floats. */
function exp(x: v128): v128 {
  const bounded = f32x4.pmin(f32x4.pmax(x, f32x4.splat(-40)), f32x4.splat(40));
  const whole = f32x4.nearest(f32x4.mul(bounded, f32x4.splat(Mathf.LOG2E)));
  const rest = multiplyAdd(whole, f32x4.splat(-Mathf.LN2), bounded);
  let series = multiplyAdd(f32x4.splat(1.0 / 24), rest, f32x4.splat(1.0 / 6));
  series = multiplyAdd(series, rest, f32x4.splat(0.5));
  series = multiplyAdd(series, rest, f32x4.splat(1));
  series = multiplyAdd(series, rest, f32x4.splat(1));
  return i32x4.add(series, i32x4.shl(i32x4.trunc_sat_f32x4_s(whole), 23));
}

function dot(left: usize, right: usize, bytes: usize): f32 {
  let sums = f32x4.splat(0);
  for (let at: usize = 0; at < bytes; at += 16) sums = multiplyAdd(v128.load(left + at), v128.load(right + at), sums);
  return sum(sums);
}

function addProducts(sums: v128, left: v128, right: v128): v128 {
  return i32x4.add(sums, i32x4.dot_i16x8_s(left, right));
}

function multiplyAdd(left: v128, right: v128, addend: v128): v128 {
  return f32x4.add(f32x4.mul(left, right), addend);
}

/** The sum of each argument's lanes, as four floats. */
function totals(first: v128, second: v128, third: v128, fourth: v128): v128 {
  return f32x4.convert_i32x4_s(addPairs(addPairs(first, second), addPairs(third, fourth)));
}

function addPairs(left: v128, right: v128): v128 {
  return i32x4.add(v128.shuffle<i32>(left, right, 0, 2, 4, 6), v128.shuffle<i32>(left, right, 1, 3, 5, 7));
}

function round(values: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(f32x4.nearest(values));
}

function sum(lanes: v128): f32 {
  const halves = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 1);
}

function largest(lanes: v128): f32 {
  const halves = f32x4.pmax(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return max(f32x4.extract_lane(halves, 0), f32x4.extract_lane(halves, 1));
}
