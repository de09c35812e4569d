use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

use super::*;

const SOURCE: &str = "secrets:\n  tacita:\n    enabled: true\n";

/// A configuration, and the same once the plugin is installed. `+` stands for [`SOURCE`].
const EDITS: &[(&str, &str)] = &[
    ("", "plugins:\n  enabled:\n    - tacita\n+"),
    ("# note\n", "# note\nplugins:\n  enabled:\n    - tacita\n+"),
    ("---\n", "---\nplugins:\n  enabled:\n    - tacita\n+"),
    ("{}\n", "{plugins: {enabled: [tacita]}, secrets: {tacita: {enabled: true}}}\n"),
    ("a: |\n  ☃ x\n\n# é\n", "a: |\n  ☃ x\n\n# é\nplugins:\n  enabled:\n    - tacita\n+"),
    ("+a: 1", "+a: 1\nplugins:\n  enabled:\n    - tacita"),
    ("+a: 1\n...\n", "+a: 1\nplugins:\n  enabled:\n    - tacita\n...\n"),
    ("plugins: # none\n+", "plugins: # none\n  enabled:\n    - tacita\n+"),
    ("plugins: ~ # none\n+", "plugins: {enabled: [tacita]} # none\n+"),
    ("plugins: {}\n+", "plugins: {enabled: [tacita]}\n+"),
    ("plugins: {enabled: }\n+", "plugins: {enabled: [tacita] }\n+"),
    ("plugins:\n  enabled:\n  # - a\n+", "plugins:\n  enabled:\n    - tacita\n  # - a\n+"),
    ("plugins:\n  enabled: [] # é\n+", "plugins:\n  enabled: [tacita] # é\n+"),
    ("plugins:\n  enabled: ['a' , ] # b\n+", "plugins:\n  enabled: ['a', tacita , ] # b\n+"),
    (
        "plugins:\n  enabled: [\n    a, # b\n  ]\n+",
        "plugins:\n  enabled: [\n    a, tacita, # b\n  ]\n+",
    ),
    (
        "plugins:\n  enabled:\n  - \"a\" # b\n+",
        "plugins:\n  enabled:\n  - \"a\" # b\n  - tacita\n+",
    ),
    (
        "s: >\n  ☃☃\n\"plugins\":\n    entries:\n        a: [1, ]\n        b:\n\n# c\n+",
        "s: >\n  ☃☃\n\"plugins\":\n    entries:\n        a: [1, ]\n        b:\n    enabled:\n      - tacita\n\n# c\n+",
    ),
    (
        "plugins:\n  disabled:\n    - tacita\n  enabled: [tacita]\n+",
        "plugins:\n  disabled: []\n  enabled: [tacita]\n+",
    ),
    (
        "plugins:\n  disabled: # a\n  - tacita\n  enabled: [tacita]\n+",
        "plugins:\n  disabled: # a\n    []\n  enabled: [tacita]\n+",
    ),
    (
        "plugins:\n  enabled: [tacita]\n  disabled:\n  - 'tacita' # a\n  - b\n  - tacita\n+",
        "plugins:\n  enabled: [tacita]\n  disabled:\n  # a\n  - b\n+",
    ),
    (
        "plugins: {enabled: [a], disabled: [tacita, b, \"tacita\"]}\n+",
        "plugins: {enabled: [a, tacita], disabled: [b]}\n+",
    ),
    (
        "plugins: {enabled: [tacita]}\nsecrets:\n  tacita:\n    enabled: no # a\n",
        "plugins: {enabled: [tacita]}\nsecrets:\n  tacita:\n    enabled: true # a\n",
    ),
    (
        "plugins: {enabled: [tacita]}\nsecrets:\n  tacita:\n    enabled:\n",
        "plugins: {enabled: [tacita]}\n+",
    ),
    ("a: &x [1]\nb: *x\nplugins: {}\n+", "a: &x [1]\nb: *x\nplugins: {enabled: [tacita]}\n+"),
    ("plugins: {enabled: [tacita]}\n+", "plugins: {enabled: [tacita]}\n+"),
];

struct Hermes {
    folder: TempDir,
    home: HermesHome,
}

impl Hermes {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = HermesHome::at(folder.path().join("hermes"));
        fs::write(folder.path().join("tacita"), "").unwrap();
        Self { folder, home }
    }

    fn with(config: &str) -> Self {
        let hermes = Self::new();
        hermes.home.create().unwrap();
        hermes.save(config);
        hermes
    }

    fn install(&self) -> Result<Report, InstallError> {
        install(&self.home, &self.folder.path().join("tacita"), Path::new("/vault"))
    }

    fn save(&self, config: &str) {
        fs::write(self.home.config(), config).unwrap();
    }

    fn config(&self) -> String {
        fs::read_to_string(self.home.config()).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.home.path()).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

#[test]
fn each_layout_is_edited_in_its_own_style_and_comes_back_byte_for_byte() {
    for (before, after) in EDITS {
        for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
            let line_end = if before.is_empty() { "\n" } else { line_end };
            let [before, after] = [before, after]
                .map(|text| format!("{mark}{}", text.replace('+', SOURCE).replace('\n', line_end)));
            let hermes = Hermes::with(&before);

            assert!(hermes.install().is_ok(), "{before}");
            assert_eq!(hermes.config(), after);
            assert_eq!(hermes.install().unwrap(), Report::default());

            uninstall(&hermes.home).unwrap();
            assert_eq!(hermes.config(), before);
            assert_eq!(hermes.files(), ["config.yaml"]);
        }
    }
}

#[test]
fn uninstalling_keeps_edits_made_in_between() {
    // The configuration at first, as someone rewrote it after installing, and at the end.
    for (first, rewritten, last) in [
        (
            "a: 1\n",
            "# mine\na: 22\nplugins:\n  enabled:\n    - tacita\n+b: 3\n",
            "# mine\na: 22\nb: 3\n",
        ),
        ("", "plugins:\n  enabled:\n    - tacita\n    - b\n+", "plugins:\n  enabled:\n    - b\n"),
        ("", "+plugins:\n  enabled:\n  - tacita\n  disabled: []\n", "plugins:\n  disabled: []\n"),
        (
            "plugins: {enabled: []}\n",
            "plugins:\n  enabled:\n  - tacita\n+",
            "plugins:\n  enabled: []\n",
        ),
        ("plugins: null\n", "plugins:\n  enabled:\n  - tacita\n+", "plugins: null\n"),
        ("plugins:\n", "plugins:\n enabled:\n - tacita\n+", "plugins:\n"),
        ("a: 1\n", "a: 1\n+  other: {}\n", "a: 1\nsecrets:\n  other: {}\n"),
        (
            "plugins: {disabled: [tacita, b]}\n",
            "plugins:\n  disabled:\n    - b\n  enabled:\n    - tacita\n+",
            "plugins:\n  disabled:\n    - tacita\n    - b\n",
        ),
    ] {
        let hermes = Hermes::with(first);
        hermes.install().unwrap();
        hermes.save(&rewritten.replace('+', SOURCE));
        assert!(uninstall(&hermes.home).is_ok(), "{rewritten}");
        assert_eq!(hermes.config(), last);
    }
}

#[test]
fn a_configuration_that_cannot_be_edited_safely_is_left_alone() {
    for config in [
        "plugins:\n  enabled: &shared [a]\nother: *shared\n",
        "base: &base {enabled: [a]}\nplugins:\n  <<: *base\n",
        "off: &off [tacita]\nplugins: {disabled: *off}\n",
        "plugins:\n  enabled: a\n",
        "plugins: [a]\n",
        "- a\n",
    ] {
        let hermes = Hermes::with(config);
        let error = hermes.install().unwrap_err();
        assert!(error.next_step().contains("plugins:\n  enabled:\n    - tacita\n"), "{config}");
        assert_eq!(hermes.config(), config);
        assert_eq!(hermes.files(), ["config.yaml"]);
    }
}

#[test]
fn broken_yaml_is_named_by_its_line_and_never_quoted() {
    let error = Hermes::with("a: 1\nkey: hidden: text\n").install().unwrap_err();
    assert!(error.to_string().ends_with("config.yaml is not valid YAML at line 2"), "{error}");
}

#[test]
fn a_linked_configuration_keeps_its_link_and_mode_and_is_not_copied() {
    let hermes = Hermes::new();
    let target = hermes.folder.path().join("dotfile.yaml");
    fs::write(&target, "api_key: hidden\nplugins:\n  disabled: [tacita] # hidden\n").unwrap();
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    hermes.home.create().unwrap();
    symlink(&target, hermes.home.config()).unwrap();

    hermes.install().unwrap();

    assert!(hermes.home.config().is_symlink());
    assert!(fs::read_to_string(&target).unwrap().contains("- tacita"));
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    let journal = fs::read_to_string(hermes.home.path().join("tacita-install.json")).unwrap();
    assert!(!journal.contains("hidden"));
}

#[test]
fn inspecting_tells_each_state_and_installing_mends_it() {
    let hermes = Hermes::new();
    let (home, current) = (&hermes.home, State::Current { tacita_home: "/vault".into() });
    let mend = |expected| {
        assert_eq!(inspect(home), expected);
        hermes.install().unwrap();
        assert_eq!(inspect(home), current);
    };
    mend(State::NoHermes);
    fs::write(home.plugin().join("__init__.py"), "").unwrap();
    fs::write(home.plugin().join("stale.py"), "").unwrap();
    mend(State::Outdated);
    assert!(!home.plugin().join("stale.py").exists());
    uninstall(home).unwrap();
    assert_eq!(hermes.files(), [""; 0]);
    mend(State::NotInstalled);
    hermes.save("plugins: {enabled: [tacita], disabled: [tacita]}\n");
    mend(State::Disabled);

    let binary = hermes.folder.path().join("tacita");
    fs::remove_file(&binary).unwrap();
    assert_eq!(inspect(home), State::BinaryMissing(binary));
}

#[test]
fn someone_elses_folder_is_neither_replaced_nor_removed() {
    let hermes = Hermes::with("");
    fs::create_dir_all(hermes.home.plugin().join(".git")).unwrap();
    assert!(matches!(hermes.install(), Err(InstallError::Foreign(_))));
    assert!(matches!(uninstall(&hermes.home), Err(InstallError::Foreign(_))));
    assert!(hermes.home.plugin().join(".git").exists());
}

#[test]
fn the_active_profile_is_followed_unless_a_profile_is_named() {
    let folder = TempDir::new().unwrap();
    let root = folder.path().to_owned();
    let [work, play] = ["work", "play"].map(|name| root.join("profiles").join(name));
    let choose = |named: Option<&PathBuf>| HermesHome::choose(named.cloned(), Some(root.clone()));
    assert_eq!(choose(None).unwrap().path(), root);

    fs::write(root.join("active_profile"), "work\n").unwrap();
    assert!(matches!(choose(None), Err(InstallError::NoProfile(_))));

    fs::create_dir_all(&work).unwrap();
    assert_eq!(choose(None).unwrap().path(), work);
    assert_eq!(choose(Some(&root)).unwrap().path(), work);
    assert_eq!(choose(Some(&play)).unwrap().path(), play);
}
