//! The card viewer leaves nothing out.

use askgrid::a2a::Card;
use askgrid::a2a::signature::Verdict;
use serde_json::{Value, json};

use crate::chat::Chat;
use crate::support::events::with;
use crate::support::{Reply, Server, assert_mentions};

/// A card with every field of the proto. Each text that starts with `@` must be shown.
fn full_card() -> Value {
    let flow = |name: &str| {
        json!({ "flows": { name: {
            "authorizationUrl": format!("@{name} authorize"), "tokenUrl": format!("@{name} token"),
            "refreshUrl": format!("@{name} refresh"),
            "scopes": { format!("@{name} scope"): "@meaning" },
        } } })
    };
    let dataset = json!({
        "table_info": ["@table"],
        "system_instructions": "@instructions",
        "example_queries": { "@starter": ["@query"] },
    });
    json!({
        "protocolVersion": "@protocol",
        "name": "@name",
        "description": "@about",
        "version": "@version",
        "url": "@url",
        "preferredTransport": "@transport",
        "documentationUrl": "@manual",
        "iconUrl": "@icon",
        "additionalInterfaces": [{
            "url": "@other url",
            "transport": "@other transport",
            "tenant": "@tenant",
        }],
        "provider": { "url": "@site", "organization": "@firm" },
        "capabilities": { "streaming": true, "pushNotifications": true, "extensions": [
            {
                "uri": "@extension",
                "description": "@purpose",
                "required": true,
                "params": { "@key": "@value" },
            },
            { "uri": "urn:google/bq-dataset/v1", "params": dataset },
        ] },
        "securitySchemes": {
            "@a": {
                "apiKeySecurityScheme": {
                    "description": "@by key",
                    "location": "@place",
                    "name": "@field",
                },
            },
            "@b": {
                "httpAuthSecurityScheme": {
                    "description": "@http",
                    "scheme": "@kind",
                    "bearerFormat": "@jwt",
                },
            },
            "@c": {
                "oauth2SecurityScheme": {
                    "description": "@by oauth",
                    "oauth2MetadataUrl": "@metadata",
                },
            },
            "@d": {
                "openIdConnectSecurityScheme": {
                    "description": "@by openid",
                    "openIdConnectUrl": "@discovery",
                },
            },
            "@e": { "mtlsSecurityScheme": { "description": "@by certificate" } },
            "@f": { "oauth2SecurityScheme": flow("authorizationCode") },
            "@g": { "oauth2SecurityScheme": flow("clientCredentials") },
            "@h": { "oauth2SecurityScheme": flow("implicit") },
            "@i": { "oauth2SecurityScheme": flow("password") },
        },
        "security": [{ "schemes": { "@c": { "list": ["@needed scope"] } } }],
        "defaultInputModes": ["@takes"], "defaultOutputModes": ["@gives"],
        "skills": [{
            "id": "@id",
            "name": "@skill",
            "description": "@does",
            "tags": ["@tag"],
            "examples": ["@example"],
            "inputModes": ["@skill takes"], "outputModes": ["@skill gives"],
            "security": [{ "schemes": { "@d": { "list": ["@skill scope"] } } }],
        }],
        "supportsAuthenticatedExtendedCard": true,
        "signatures": [{
            "protected": "eyJhbGciOiJFUzI1NiJ9",
            "signature": "AA",
            "header": { "kid": "@key id" },
        }],
        "@novel field": "@novel value",
    })
}

#[test]
fn every_field_of_a_card_is_shown() {
    let agent = Server::with_card(full_card(), |_| Reply::hang_up());
    let shown = Chat::with(&agent.address()).card();
    let text = full_card().to_string();
    assert_mentions(
        &shown,
        &Vec::from_iter(text.split('"').filter(|text| text.starts_with('@'))),
    );
    assert_mentions(
        &shown,
        &[
            "streaming: yes",
            "push: yes",
            "extended card: yes",
            "needed: @extension",
            "ES256",
        ],
    );
    assert_mentions(
        &shown,
        &[
            "table: @table",
            "instructions: @instructions",
            "not checkable: it names no key set",
        ],
    );
    assert!(shown.starts_with("@name\n: @about\nSkill: @skill\n"));
}

#[cfg(unix)]
#[test]
fn the_interface_the_satisfied_scheme_and_active_extensions_are_shown() {
    let agent = Server::with_card(full_card(), |_| Reply::hang_up());
    let options =
        "token = { command = 'echo token' }\nextensions = { '@extension' = {}, 'urn:ours' = {} }";
    let shown = Chat::saved(&agent.address(), options).card();
    let interface = format!("in use: Google Data Analytics at {}", agent.address());
    assert_mentions(
        &shown,
        &[
            &interface,
            "signed in: with @c",
            "active, needed: @extension",
            "active: urn:ours",
        ],
    );
}

#[test]
fn a_signature_covers_required_and_optional_fields_but_no_other_defaults() {
    let keys = json!({
        "keys": [{
            "kty": "OKP",
            "crv": "Ed25519",
            "kid": "k",
            "x": "ZOBbQY4tD37WP2sCCJOS8j-im1iEqY9tKJ6TkGX4NzY",
        }],
    });
    let signature = "tp-fBt0bM4uTBMT54b80QuP-SGG79pSUr3BkqrO0QAD\
                     _eji7PDb9HyMq6lszGNbwlOsEq86MnuYB8oOEV_RdDA";
    let signed = json!({
        "name": "Example Agent",
        "description": "",
        "capabilities": { "streaming": false, "pushNotifications": false, "extensions": [] },
        "skills": [],
        "supportedInterfaces": [
            {
                "url": "http://127.0.0.1:7222/",
                "protocolBinding": "JSONRPC",
                "protocolVersion": "1.0",
            },
        ],
        "signatures": [{
            "protected": "eyJhbGciOiAiRWREU0EiLCAia2lkIjogImsiLCAidHlwIjogIkpPU0UifQ",
            "signature": signature,
        }],
    });
    let cases = [
        (json!({}), true),
        (
            json!({ "securitySchemes": {}, "securityRequirements": [] }),
            true,
        ),
        (
            json!({ "capabilities": { "extendedAgentCard": false } }),
            false,
        ),
        (json!({ "iconUrl": "" }), false),
        (json!({ "description": "Trust me" }), false),
    ];
    for (change, is_valid) in cases {
        let card = Card::parse(with(signed.clone(), change.clone()).to_string()).unwrap();
        let verdict = card.signatures[0].check(&card, &keys, "the test");
        assert_eq!(
            matches!(verdict, Verdict::Valid(_)),
            is_valid,
            "{change}: {verdict:?}"
        );
    }
}
