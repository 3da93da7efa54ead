// The HTTP API, drawn from its OpenAPI description.
import { html, useEffect, useState } from "./vendor/htm-preact.js";

const nameOf = (reference) => reference.split("/").at(-1);

function typeOf(schema = {}) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (schema.$ref) return nameOf(schema.$ref);
  if (choices) return choices.map(typeOf).join(" | ");
  if (schema.enum || schema.const) return (schema.enum ?? [schema.const]).map((it) => `"${it}"`).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  return schema.items ? `${typeOf(schema.items)}[]` : schema.contentMediaType ? "file" : (schema.type ?? "");
}

const Line = ({ name, schema, optional }) =>
  html`<p class="note">
    <code>${name}${optional && "?"}</code><span><code>${typeOf(schema)}</code> ${schema?.description}</span>
  </p>`;

const Fields = ({ schema }) =>
  Object.entries(schema.properties ?? {}).map(
    ([name, its]) => html`<${Line} name=${name} schema=${its} optional=${!schema.required?.includes(name)} />`,
  );

function Operation({ path, method, operation, schemas }) {
  const [[kind, body] = []] = Object.entries(operation.requestBody?.content ?? {});
  const [[media, answer] = []] = Object.entries(Object.values(operation.responses)[0].content ?? {});
  return html`<details>
    <summary><code>${method.toUpperCase()} ${path}</code> <small>${operation.description}</small></summary>
    ${operation.parameters?.map((it) => html`<${Line} name=${it.name} schema=${it.schema} optional=${!it.required} />`)}
    ${
      body &&
      html`<h3>${kind}</h3>
        <${Fields} schema=${schemas[nameOf(body.schema.$ref)]} />`
    }
    ${media && html`<h3>→ ${typeOf(answer.schema) || media}</h3>`}
  </details>`;
}

export function Reference() {
  const [api, setApi] = useState(null);
  useEffect(
    () =>
      void fetch("/openapi.json")
        .then((response) => response.json())
        .then(setApi),
    [],
  );
  if (!api) return null;
  const { schemas } = api.components;
  return html`<main class="wide reference" lang="en">
    <h1>
      HTTP API <small><a href="/openapi.json">openapi.json</a></small>
    </h1>
    ${Object.entries(api.paths).map(([path, methods]) =>
      Object.entries(methods).map(
        ([method, operation]) => html`<${Operation} ...${{ path, method, operation, schemas }} />`,
      ),
    )}
    <h2>Types</h2>
    ${Object.entries(schemas)
      .filter(([name]) => !/^Body_|ValidationError/.test(name))
      .map(
        ([name, schema]) =>
          html`<details>
            <summary><code>${name}</code> <small>${schema.enum ? typeOf(schema) : schema.description}</small></summary>
            <${Fields} schema=${schema} />
          </details>`,
      )}
  </main>`;
}
