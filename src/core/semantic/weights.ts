import { closeSync, openSync, readSync } from "node:fs";
import type { Machine, Quantized } from "./machine";

const LENGTH_BYTES = 8;

type Header = Record<string, { shape: number[]; data_offsets: [number, number] }>;

/** A safetensors file of bfloat16 numbers, whose digest has been checked. */
export class Weights {
  private readonly header: Header;
  private readonly dataStart: number;

  private constructor(
    private readonly descriptor: number,
    private readonly machine: Machine,
  ) {
    const length = Buffer.alloc(LENGTH_BYTES);
    readSync(descriptor, length, { position: 0 });
    const header = Buffer.alloc(Number(length.readBigUInt64LE()));
    readSync(descriptor, header, { position: LENGTH_BYTES });
    this.header = JSON.parse(header.toString()) as Header;
    this.dataStart = LENGTH_BYTES + header.length;
  }

  /** The file is open only during `work`, so that it can be replaced or removed on Windows too. */
  static use<T>(file: string, machine: Machine, work: (weights: Weights) => T): T {
    const descriptor = openSync(file, "r");
    try {
      return work(new Weights(descriptor, machine));
    } finally {
      closeSync(descriptor);
    }
  }

  /** A whole tensor, as floats. */
  floats(name: string): number {
    const count = this.header[name]!.shape.reduce((product, size) => product * size);
    const target = this.machine.allocate(count * 4);
    this.read(name, 0, count, target);
    return target;
  }

  quantized(name: string): Quantized {
    const [rows, width] = this.header[name]!.shape;
    const target = this.machine.allocateQuantized(rows!, width!);
    return this.machine.temporarily(() => this.machine.quantize(this.floats(name), target));
  }

  /** Chosen rows of a table, as floats. The table of tokens is nine tenths of the file, and stays on the disk. */
  rows(name: string, positions: readonly number[]): number {
    const width = this.header[name]!.shape[1]!;
    const target = this.machine.allocateRows(positions.length, width);
    positions.forEach((position, row) => this.read(name, position * width, width, target + row * width * 4));
    return target;
  }

  private read(name: string, first: number, count: number, target: number): void {
    const { machine } = this;
    machine.temporarily(() => {
      const raw = machine.allocate(count * 2);
      const position = this.dataStart + this.header[name]!.data_offsets[0] + first * 2;
      readSync(this.descriptor, machine.bytes(raw, count * 2), { position });
      machine.kernels.widen(raw, count, target);
    });
  }
}
