//! The agent tools' schemas and the server's routes.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::pins::Facts;
use crate::script::Step;
use crate::world::World;

const PROSE: [&str; 3] = ["description", "summary", "title"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    /// The program sends it, so no more may be required.
    In,
    /// The program receives it, so no less may be.
    Out,
}

#[test]
fn the_server_has_its_routes() {
    let mut world = World::new();
    let ready = world.take(&Step::parse("server& tacita server --listen 0 --data data"));
    let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    let agent = agent.build().new_agent();
    let get = |path: &str| {
        let mut response = agent.get(format!("{}{path}", ready["url"].as_str().unwrap())).call();
        let response = response.as_mut().unwrap();
        let body: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        (response.status().as_u16(), body)
    };
    let mut facts = Facts::default();
    let unsigned = format!("/v1/accounts/{}", "0".repeat(64));
    for (subject, path) in
        [("/healthz", "/healthz"), ("an unknown route", "/v1/nowhere"), ("no signature", &unsigned)]
    {
        let (status, body) = get(path);
        facts.add_shape(&format!("GET {subject}, status {status}"), &body);
        if let Some(code) = body["code"].as_str() {
            facts.add(&format!("GET {subject}"), &format!("has the code {code}"));
        }
    }

    let (_, api) = get("/openapi.json");
    for (path, methods) in api["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            add_operation(&mut facts, &format!("{} {path}", method.to_uppercase()), operation);
        }
    }
    let requests = requests(&api);
    for (name, schema) in api["components"]["schemas"].as_object().unwrap() {
        let way = if requests.contains(&format!("/{name}\"")) { Way::In } else { Way::Out };
        add_schema(&mut facts, name, "", schema, way);
    }
    facts.hold_to("routes");
}

/// The plugin declares these to Hermes. Another test keeps the file equal to the table of tools.
#[test]
fn hermes_has_its_tools() {
    let path = "../../integrations/hermes/tacita/declarations.json";
    let declared = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let declared: Value = serde_json::from_slice(&declared).unwrap();
    let mut facts = Facts::default();
    for tool in declared["tools"].as_array().unwrap() {
        add_schema(&mut facts, tool["name"].as_str().unwrap(), "", &tool["parameters"], Way::In);
    }
    facts.hold_to("tools");
}

fn add_operation(facts: &mut Facts, route: &str, operation: &Value) {
    let mut operation = operation.clone();
    let parameters = operation.as_object_mut().unwrap().remove("parameters").unwrap_or_default();
    let mut required = Vec::new();
    for parameter in parameters.as_array().into_iter().flatten() {
        let name = parameter["name"].as_str().unwrap();
        required.extend((parameter["required"] == true).then_some(name));
        add_schema(facts, route, &format!(".parameters.{name}"), parameter, Way::In);
    }
    required.sort_unstable();
    facts.add(route, &format!("requires ({})", required.join(" ")));
    facts.add(route, &format!("is signed: {}", operation["security"] != Value::Array(Vec::new())));
    add_schema(facts, route, "", &operation, Way::Out);
}

/// The text of every request's body, and of the schemas that those refer to.
fn requests(api: &Value) -> String {
    let operations = api["paths"].as_object().unwrap().values();
    let operations = operations.flat_map(|methods| methods.as_object().unwrap().values());
    let mut text = String::from_iter(operations.map(|it| it["requestBody"].to_string()));
    let mut unreached = api["components"]["schemas"].as_object().unwrap().clone();
    while let Some(name) = unreached.keys().find(|it| text.contains(&format!("/{it}\""))).cloned() {
        text += &unreached.remove(&name).unwrap().to_string();
    }
    text
}

/// Each keyword of a JSON schema but its prose.
pub(crate) fn add_schema(facts: &mut Facts, subject: &str, path: &str, schema: &Value, way: Way) {
    match schema {
        Value::Object(keywords) => {
            let is_closed = way == Way::In && schema["type"] == "object";
            if is_closed {
                let required = schema["required"].as_array().into_iter().flatten();
                let mut required = Vec::from_iter(required.filter_map(Value::as_str));
                required.sort_unstable();
                facts.add(subject, &format!("{path}.required ({})", required.join(" ")));
            }
            for (keyword, value) in keywords {
                let is_prose = value.is_string() && PROSE.contains(&keyword.as_str());
                if !(is_prose || is_closed && keyword == "required") {
                    add_schema(facts, subject, &format!("{path}.{keyword}"), value, way);
                }
            }
        }
        Value::Array(items) => {
            items.iter().for_each(|it| add_schema(facts, subject, &format!("{path}[]"), it, way));
        }
        plain => facts.add(subject, &format!("{path} {plain}")),
    }
}
