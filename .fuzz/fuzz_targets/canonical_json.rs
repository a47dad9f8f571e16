//! Whatever parses keeps its canonical form when it is written out and read again.
#![no_main]

use auth_domain::json::Json;

fn canonical(json: &Json) -> Vec<u8> {
    let mut form = Vec::new();
    json.write_canonical(&mut form);
    form
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(json) = Json::parse(bytes) {
        let respelled = serde_json::to_vec_pretty(&json).unwrap();
        assert_eq!(canonical(&json), canonical(&Json::parse(&respelled).unwrap()));
    }
});
