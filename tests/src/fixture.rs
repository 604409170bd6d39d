//! The folder in which the fixture providers keep their objects. `tests/fixtures/README.md` has its form.

use std::path::PathBuf;

use fs_err as fs;
use serde_json::Value;

use crate::Sandbox;
use crate::json::parse;

/// The objects, calls and faults of the fixture providers in one sandbox, under Terraform's names.
pub struct Fixture {
    folder: PathBuf,
}

impl Fixture {
    /// The fixtures' folder in `sandbox`.
    pub fn of(sandbox: &Sandbox) -> Self {
        Self {
            folder: sandbox.path("fixtures"),
        }
    }

    /// The sorted IDs of the objects of a type such as `sdk_thing`.
    pub fn ids(&self, type_name: &str) -> Vec<String> {
        let files = fs::read_dir(self.folder.join(type_name))
            .into_iter()
            .flatten();
        let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
        let mut ids: Vec<_> = names
            .filter_map(|name| Some(name.strip_suffix(".json")?.to_owned()))
            .collect();
        ids.sort();
        ids
    }

    /// An object, which must exist.
    #[track_caller]
    pub fn object(&self, type_name: &str, id: &str) -> Value {
        parse(&fs::read_to_string(self.file(type_name, id)).unwrap())
    }

    /// Makes or overwrites an object behind the provider's back.
    pub fn put(&self, type_name: &str, id: &str, object: &Value) {
        fs::create_dir_all(self.folder.join(type_name)).unwrap();
        fs::write(self.file(type_name, id), object.to_string()).unwrap();
    }

    /// Changes one attribute of an object behind the provider's back.
    pub fn set(&self, type_name: &str, id: &str, attribute: &str, value: Value) {
        let mut object = self.object(type_name, id);
        object[attribute] = value;
        self.put(type_name, id, &object);
    }

    /// Removes an object behind the provider's back.
    pub fn remove(&self, type_name: &str, id: &str) {
        fs::remove_file(self.file(type_name, id)).unwrap();
    }

    /// Replaces the list of faults.
    pub fn inject(&self, faults: &Value) {
        fs::write(self.folder.join("faults.json"), faults.to_string()).unwrap();
    }

    /// The calls logged since this was last called.
    pub fn take_calls(&self) -> Vec<Value> {
        let log = self.folder.join("calls.jsonl");
        if !log.exists() {
            return Vec::new();
        }
        let calls = fs::read_to_string(&log)
            .unwrap()
            .lines()
            .map(parse)
            .collect();
        fs::write(log, "").unwrap();
        calls
    }

    fn file(&self, type_name: &str, id: &str) -> PathBuf {
        self.folder.join(type_name).join(format!("{id}.json"))
    }
}
