//! `/openapi.json`, made from the table of routes.

use std::sync::LazyLock;

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use tacita_api::routes::{Describe, Payload};
use tacita_api::{Refusal, Route};

const PATH_PARAMETERS: [(&str, &str, &str); 3] = [
    ("account", "The owner's fingerprint.", "^[0-9a-f]{64}$"),
    ("drop", "The drop's id, which is all that it takes to fill or open it.", "^[0-9a-f]{64}$"),
    ("name", "The object's name. Its slashes need no escaping.", "^[0-9a-z/-]+$"),
];

pub(super) static DOCUMENT: LazyLock<String> = LazyLock::new(|| document().to_string());

fn document() -> Value {
    let settings = SchemaSettings::draft2020_12();
    let mut schemas =
        settings.with(|it| it.definitions_path = "/components/schemas".into()).into_generator();
    let refusal = json!({
        "description": "A refusal.",
        "content": {"application/json": {"schema": schemas.subschema_for::<Refusal>()}},
    });
    let mut paths = json!({});
    for &route in Route::ALL {
        let row = route.describe();
        let mut operation = operation(route, &mut schemas);
        operation["responses"]["default"] = refusal.clone();
        paths[row.template][row.method.as_str().to_ascii_lowercase()] = operation;
    }
    // The listener answers this one, before the routes.
    paths["/healthz"] = json!({"get": {
        "operationId": "Health",
        "summary": "Whether this instance can reach its storage.",
        "security": [],
        "responses": {"200": {"description": "It can."}, "default": refusal},
    }});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Tacita", "version": env!("CARGO_PKG_VERSION")},
        "servers": [{"url": "."}],
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {"signatures": {
                "type": "apiKey",
                "in": "header",
                "name": "Signature",
                "description": "Two HTTP message signatures (RFC 9421), labelled `es256` and \
                    `ml-dsa-87`, by a member of the account. Both are required.",
            }},
        },
    })
}

fn operation(route: Route, schemas: &mut SchemaGenerator) -> Value {
    let row = route.describe();
    let in_path = (PATH_PARAMETERS.iter())
        .filter(|(name, ..)| row.template.contains(&format!("{{{name}}}")))
        .map(|(name, description, pattern)| {
            let schema = json!({"type": "string", "pattern": pattern});
            json!({"name": name, "in": "path", "required": true, "description": description, "schema": schema})
        });
    let in_query =
        row.query.map(|describe| query_parameters(describe, schemas)).unwrap_or_default();
    let mut operation = json!({
        "operationId": format!("{route:?}"),
        "summary": row.summary,
        "security": if row.signed { json!([{"signatures": []}]) } else { json!([]) },
        "parameters": in_path.chain(in_query).collect::<Vec<_>>(),
        "responses": match content(row.response, schemas) {
            Some(content) => json!({"200": {"description": "Done.", "content": content}}),
            None => json!({"204": {"description": "Done."}}),
        },
    });
    if let Some(content) = content(row.request, schemas) {
        let description = format!("At most {} bytes.", row.largest);
        operation["requestBody"] = json!({"description": description, "content": content});
    }
    if route == Route::Get {
        operation["responses"]["206"] =
            json!({"description": "The one `Range` that was asked for."});
    }
    operation
}

fn query_parameters(describe: Describe, schemas: &mut SchemaGenerator) -> Vec<Value> {
    let query = describe(schemas).to_value();
    let is_required =
        |name: &str| query["required"].as_array().is_some_and(|it| it.contains(&name.into()));
    (query["properties"].as_object().into_iter().flatten())
        .map(|(name, schema)| {
            json!({"name": name, "in": "query", "required": is_required(name), "schema": schema})
        })
        .collect()
}

fn content(payload: Payload, schemas: &mut SchemaGenerator) -> Option<Value> {
    match payload {
        Payload::Nothing => None,
        Payload::Bytes => Some(json!({"application/octet-stream": {}})),
        Payload::Text => Some(json!({"text/plain": {"schema": {"type": "string"}}})),
        Payload::Json(describe) => Some(json!({"application/json": {"schema": describe(schemas)}})),
    }
}
