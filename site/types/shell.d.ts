// What the views share. The Go side is wasm/main.go.

/** What a job can report, by kind. Each view's types add their own kinds. */
interface Findings {
  progress: { stage: string; done: number };
}

type Listeners = { [Kind in keyof Findings]?: (value: Findings[Kind]) => void };

interface Job {
  name: string;
  file?: Blob | Promise<Blob>;
  /** A Blob among them reaches Go as bytes. */
  options: object;
}

type Arrays = Record<string, Float32Array | Float64Array>;

type WorkerMessage =
  | { kind: keyof Findings; json: string; arrays: Arrays }
  | { kind: "end"; error: string | null }
  | { kind: "unavailable" };

/** An Engine or a Team. */
interface Runner {
  run(job: Job, listeners: Listeners): Promise<boolean>;
  cancel(): void;
}

/** One setting of a view: its default, and how to read it from the URL, where undefined refuses the text. */
interface Setting<T> {
  fallback: T;
  read(text: string): T | undefined;
}

type ValuesOf<Schema> = { [Name in keyof Schema]: Schema[Name] extends Setting<infer T> ? T : never };

/** The name of a colour in style.css. */
type Colour = "page" | "panel" | "ink" | "faint" | "rule" | "blue" | "sky" | "green" | "orange" | "red" | "pink";

interface Axis {
  label: string;
  /** The ends, which by default are round numbers that hold the data. from may exceed to. */
  from?: number;
  to?: number;
  scale?: "linear" | "root" | "log";
  ticks?: number[];
  format?: (value: number) => string;
}

interface Series {
  /** Its name in the key. */
  label?: string;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  /** Half the height of a band round the line. */
  error?: ArrayLike<number>;
  colour: Colour;
  dashed?: boolean;
  dots?: boolean;
}

interface ChartContent {
  x: Axis;
  y: Axis;
  series: Series[];
  markers?: Marker[];
}

/** An upright line, with a shaded span if it has one. A low one has its label at its foot. */
interface Marker {
  x: number;
  label: string;
  span?: [number, number];
  low?: boolean;
}

/** Set by wasm_exec.js. */
declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

/** Set by wasm/main.go. */
declare const tubular: {
  maxBytes: number;
  run(job: string, file: Uint8Array, options: object, emit: (kind: keyof Findings, json: string, arrays: Arrays) => void): string | null;
};

/** What service-worker.js uses of its scope. TypeScript's own types for it cannot be loaded beside the page's. */
interface ServiceWorkerScope {
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate", listener: (event: { waitUntil(work: Promise<void>): void }) => void): void;
  addEventListener(type: "fetch", listener: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void): void;
}
