const PAGE_BYTES = 65_536;

type Kernel = (...addressesAndSizes: number[]) => void;

/** What wasm/kernels.ts exports. */
type Kernels = Record<"widen" | "quantize" | "linear" | "attend" | "addAndNormalize" | "gelu", Kernel>;

/** Rows of 16-bit steps, each row with its own scale. */
export interface Quantized {
  steps: number;
  scales: number;
  rows: number;
  width: number;
}

/** The kernels, with a memory of their own. A number that stands for an array is its address there. */
export class Machine {
  readonly kernels: Kernels;
  private readonly memory = new WebAssembly.Memory({ initial: 1 });
  private used = PAGE_BYTES;

  constructor(module: WebAssembly.Module) {
    this.kernels = new WebAssembly.Instance(module, { env: { memory: this.memory } }).exports as Kernels;
  }

  /** Growing the memory voids every view of it, so take views after allocating. */
  allocate(bytes: number): number {
    const address = this.used;
    this.used += Math.ceil(bytes / 16) * 16;
    const lacking = this.used - this.memory.buffer.byteLength;
    if (lacking > 0) this.memory.grow(Math.ceil(lacking / PAGE_BYTES));
    return address;
  }

  /** Runs `work`, and frees what it allocated. */
  temporarily<T>(work: () => T): T {
    const { used } = this;
    try {
      return work();
    } finally {
      this.used = used;
    }
  }

  bytes(address: number, count: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, count);
  }

  shorts(address: number, count: number): Int16Array {
    return new Int16Array(this.memory.buffer, address, count);
  }

  floats(address: number, count: number): Float32Array {
    return new Float32Array(this.memory.buffer, address, count);
  }

  /** Has a spare row, since `linear` works on two at a time. */
  allocateRows(rows: number, width: number): number {
    return this.allocate((rows + 1) * width * 4);
  }

  allocateQuantized(rows: number, width: number): Quantized {
    return { steps: this.allocate((rows + 1) * width * 2), scales: this.allocateRows(rows, 1), rows, width };
  }

  quantize(source: number, target: Quantized): Quantized {
    this.kernels.quantize(source, target.rows, target.width, target.steps, target.scales);
    return target;
  }

  /** input × weightsᵀ + bias, in newly allocated rows. `weights.rows` is a multiple of four. */
  linear(input: Quantized, weights: Quantized, bias: number): number {
    const { steps, scales, rows, width } = input;
    const target = this.allocateRows(rows, weights.rows);
    this.kernels.linear(steps, scales, rows, width, weights.steps, weights.scales, bias, weights.rows, target);
    return target;
  }
}
