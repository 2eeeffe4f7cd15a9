import { type AnyTRPCProcedure, type AnyTRPCRouter, callTRPCProcedure } from "@trpc/server";
import type { OpenApiMeta } from "trpc-to-openapi";
import { z } from "zod";
import { Refusal } from "../errors.ts";
import { likelyName, quote } from "../text/wording.ts";
import type { Context } from "./trpc.ts";

// trpc-to-openapi only writes the document. Its handler switches coercion on inside the schemas,
// for bodies too, so requests are dispatched here.

type RestRequest = { params: Record<string, string>; query: Iterable<[string, string]>; body: object };
type Field = z.core.JSONSchema._JSONSchema | undefined;

function variantsOf(field: Field): z.core.JSONSchema.JSONSchema[] {
  return typeof field === "object" ? [field, ...(field.anyOf ?? []).flatMap(variantsOf)] : [];
}

/** Text that is not of the field's type is left as it is, for the schema to refuse. */
function convert(name: string, texts: string[], field: Field): unknown {
  const variants = variantsOf(field);
  const types = variants.flatMap((variant) => variant.type ?? []);
  const list = variants.find((variant) => variant.type === "array");
  if (list) return texts.map((text) => convert(name, [text], [list.items].flat()[0]));
  const [text = "", ...more] = texts;
  if (more.length > 0) throw new Refusal("invalid", `${name} is given more than once`);
  // A project may be named 2024, and text serves as an id too.
  if (types.includes("string")) return text;
  if ((types.includes("integer") || types.includes("number")) && /^-?\d+(\.\d+)?$/.test(text))
    return Number(text);
  if (types.includes("boolean") && (text === "true" || text === "false")) return text === "true";
  return text;
}

function inputFields(procedure: AnyTRPCProcedure): Map<string, Field> {
  const schemas = procedure._def.inputs.filter((input) => input instanceof z.ZodType);
  return new Map(
    schemas.flatMap((schema) =>
      Object.entries(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }).properties ?? {}),
    ),
  );
}

/** A misspelt filter would match everything. Other unknown parameters, such as a cache buster, do no harm. */
function refuseMisspelt(names: string[], known: string[]): void {
  const problems = names.flatMap((name) => {
    const meant = known.includes(name) ? undefined : likelyName(name, known);
    return meant ? `There is no parameter ${quote(name)}; did you mean ${quote(meant)}?` : [];
  });
  if (problems.length > 0) throw new Refusal("invalid", problems.join(" "));
}

function restRoute(router: AnyTRPCRouter, path: string, procedure: AnyTRPCProcedure) {
  const { openapi } = (procedure._def.meta ?? {}) as OpenApiMeta;
  if (!openapi) return [];
  let fields: Map<string, Field> | undefined;

  function call(ctx: Context, { params, query, body }: RestRequest): Promise<unknown> {
    fields ??= inputFields(procedure);
    // `?status=` asks for no filter, as an empty form field does.
    const given = [...query, ...Object.entries(params)].filter(([, text]) => text !== "");
    refuseMisspelt(
      given.map(([name]) => name),
      [...fields.keys()],
    );
    const converted = [...Map.groupBy(given, ([name]) => name)].map(([name, pairs]) => {
      const texts = pairs.map(([, text]) => text);
      return [name, convert(name, texts, fields?.get(name))];
    });
    const input = { ...body, ...Object.fromEntries(converted) };
    const { type } = procedure._def;
    return callTRPCProcedure({
      router,
      path,
      type,
      ctx,
      getRawInput: async () => input,
      signal: ctx.signal,
      batchIndex: 0,
    });
  }

  return [{ method: openapi.method, path: `/api${openapi.path.replaceAll(/\{(\w+)\}/g, ":$1")}`, call }];
}

/** One route for each procedure with `openapi` in its meta. `/flows/schema` comes before `/flows/:name`. */
export function restRoutes(router: AnyTRPCRouter) {
  return Object.entries<AnyTRPCProcedure>(router._def.procedures)
    .flatMap(([path, procedure]) => restRoute(router, path, procedure))
    .sort((a, b) => a.path.split(":").length - b.path.split(":").length);
}
