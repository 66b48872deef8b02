import * as z from "zod";

/** Made up by the engine, and meaningless to the page. No message from the page holds a path. */
export const id = z.string().max(64);
export const nothing = z.object({});
export const request = z.string().min(1);
