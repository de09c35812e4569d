use tacita_sync::{Access, Remote};

fn access(endpoint: Option<&str>) -> Access {
    let mut access = Access::default();
    (access.key_id, access.secret) = (Some("id".into()), Some("not to be shown".into()));
    access.endpoint = endpoint.map(str::to_owned);
    access
}

#[test]
fn an_address_has_one_spelling_and_shows_no_credential() {
    for (given, kept) in [
        ("S3://bucket", "s3://bucket"),
        ("s3://bucket//a b/c/", "s3://bucket/a b/c"),
        ("file:///mnt/disk/", "/mnt/disk"),
        ("/mnt/./odd://name", "/mnt/odd:/name"),
    ] {
        let remote = Remote::parse("r", given, access(None)).unwrap();
        assert_eq!(remote.url(), kept);
        assert!(!format!("{remote:?}").contains("shown"));
    }
}

#[test]
fn what_is_no_address_is_refused_by_its_cause() {
    for (name, url, endpoint, cause) in [
        ("a/b", "/mnt", None, "name"),
        ("r", "", None, "empty"),
        ("r", "~/backup", None, "expand"),
        ("r", "ftp://host/x", None, "not supported"),
        ("r", "s3://", None, "bucket"),
        ("r", "s3://id:word@bucket", None, "bucket"),
        ("r", "s3://bucket/../other", None, "prefix"),
        ("r", "s3://bucket", Some("localhost:9000"), "endpoint"),
        ("r", "s3://bucket", Some("http://id:word@localhost"), "endpoint"),
    ] {
        let error = Remote::parse(name, url, access(endpoint)).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("word"), "{url}: {error}");
    }
    let error = Remote::parse("r", "s3://bucket", Access::default()).unwrap_err();
    assert!(error.next_step().contains("AWS_ACCESS_KEY_ID"));
}
