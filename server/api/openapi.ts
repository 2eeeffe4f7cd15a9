import type { AnyTRPCProcedure, AnyTRPCRouter } from "@trpc/server";
import { generateOpenApiDocument } from "trpc-to-openapi";
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { errorStatus } from "../errors.ts";
import type { Meta } from "./trpc.ts";

/** Describes a route that is not a tRPC procedure, such as a download. An optional parameter ends in `?`. */
export type RouteDocs = { tag: string; summary: string; query?: string[] };
type PlainRoute = { method: string; path: string; access: string; docs?: RouteDocs };

const failure = z.object({ error: z.enum([...Object.keys(errorStatus), "internal"]), message: z.string() });

const failureResponse = {
  description: "A refusal, or a fault in the server",
  content: { "application/json": { schema: { $ref: "#/components/schemas/Error" } } },
};

const describeAccess = (access: string) => (access === "open" ? "Needs no token." : `Role: ${access}.`);

/** The generator refuses a parameter of several types, such as a name or an id. In a URL it is text. */
function withPlainParameters(input: unknown): unknown {
  if (!(input instanceof z.ZodObject)) return input;
  const fields = Object.entries<z.ZodType>(input.shape).map(([name, field]) => {
    const { anyOf, type, description } = z.toJSONSchema(field, { io: "input", unrepresentable: "any" });
    if (!anyOf && !Array.isArray(type)) return [name, field];
    const text = z.string().meta({ description });
    return [name, field.safeParse(undefined).success ? text.optional() : text];
  });
  return z.object(Object.fromEntries(fields));
}

/** The generator insists on an output schema, and describes errors in a shape that is not ours. */
function forDocument(path: string, { _def }: AnyTRPCProcedure) {
  const { openapi, role = "viewer" } = (_def.meta ?? {}) as Meta;
  const inUrl = openapi?.method === "GET" || openapi?.method === "DELETE";
  const inputs = inUrl ? _def.inputs.map(withPlainParameters) : _def.inputs;
  const output = ("output" in _def && _def.output) || z.looseObject({});
  const added = { tags: path.split(".", 1), description: describeAccess(role), errorResponses: [] };
  const meta = { openapi: openapi && { ...openapi, ...added } };
  return { _def: { ..._def, inputs, output, meta } };
}

function plainOperation({ path, access }: PlainRoute, { tag, summary, query = [] }: RouteDocs) {
  const parameter = (place: string, name: string) => ({
    in: place,
    name: name.replace("?", ""),
    required: !name.endsWith("?"),
    schema: { type: "string" },
  });
  return {
    tags: [tag],
    summary,
    description: describeAccess(access),
    security: access === "open" ? [] : [{ Authorization: [] }],
    parameters: [
      ...(path.match(/(?<=:)\w+/g) ?? []).map((name) => parameter("path", name)),
      ...query.map((name) => parameter("query", name)),
    ],
    responses: { 200: { description: "Successful response" } },
  };
}

export function openApiDocument(router: AnyTRPCRouter, plainRoutes: PlainRoute[]) {
  const procedures = Object.entries<AnyTRPCProcedure>(router._def.procedures).map(([path, procedure]) => [
    path,
    forDocument(path, procedure),
  ]);
  const document = generateOpenApiDocument(
    { ...router, _def: { ...router._def, procedures: Object.fromEntries(procedures) } },
    { title: "Needs You", version: manifest.version, baseUrl: "/api", defs: { Error: failure } },
  );
  const { paths = {} } = document;
  for (const route of plainRoutes) {
    if (!route.docs) continue;
    const path = route.path.replace("/api", "").replaceAll(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: plainOperation(route, route.docs) };
  }
  for (const item of Object.values(paths)) {
    for (const operation of [item.get, item.post, item.put, item.patch, item.delete]) {
      if (operation) operation.responses = { ...operation.responses, default: failureResponse };
    }
  }
  return document;
}
