#![no_main]

use operator_guard_fuzz::{EDITOR, RECORD, config_map, reconciles, update};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|record: &str| {
    let settings = json!({"configMaps": [{"name": "demo", "follow": ["*/image"]}]});
    let mut stored = config_map(1);
    stored["metadata"]["annotations"][RECORD] = record.into();
    reconciles(&settings, &stored);
    reconciles(&settings, &update(&settings, &stored, &config_map(2), EDITOR).unwrap());

    let mut release = stored.clone();
    release["metadata"]["annotations"]["operator-guard/release"] = "*".into();
    let released = update(&settings, &stored, &release, EDITOR).unwrap();
    assert!(released["metadata"]["annotations"].get(RECORD).is_none());
});
