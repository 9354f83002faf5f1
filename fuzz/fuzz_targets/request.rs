#![no_main]

const SETTINGS: &[u8] = br#"{"settings": {
    "configMaps": [{"name": "*", "follow": ["*/image"], "pins": {"logger/limit": 1}}],
    "labels": {"required": ["team", {"key": "tier", "default": "a"}], "denied": ["x*"], "inherit": ["owner", "namespace"], "action": "warn"},
    "prerequisites": [{"references": ["serviceAccounts", "secrets"], "permissions": [{"resource": "pods", "verbs": ["get"]}]}]
}, "request": "#;

libfuzzer_sys::fuzz_target!(|request: &[u8]| {
    operator_guard_fuzz::answers_well(&[SETTINGS, request, b"}"].concat());
});
