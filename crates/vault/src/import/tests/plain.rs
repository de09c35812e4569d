use super::{LETTERS_AND_DIGITS, random};
use crate::import::is_plain_setting;

fn is_plain(assignment: &str) -> bool {
    let (name, value) = assignment.split_once('=').unwrap();
    is_plain_setting(name, value.as_bytes())
}

#[test]
fn settings_are_left_readable() {
    let masked: Vec<_> = [
        "MODE=e",
        "EMPTY=",
        "PORT=5432",
        "FEATURE=Disabled",
        "X=production",
        "POSTGRES_PASSWORD=postgres",
        "LOG=WARNING",
        "DB_HOST=localhost",
        "BIND=0.0.0.0:8080",
        "CACHE=localhost:6379",
        "DB_HOST=db.internal.example.com",
        "ALLOWED_HOSTS=localhost, 127.0.0.1,shop.example.org",
        "DEPLOY_TO=ap-southeast-2",
        "GCP=us-central1",
        "AZURE_LOCATION=westeurope",
        "TZ=America/New_York",
        "LANG=en_US.UTF-8",
        "TOKEN_TTL=86400000",
        "MAX_TOKENS=128000",
        "UPLOAD_LIMIT=512MiB",
        "SAMPLING=0.0001",
        "RELEASE=v12.4.1",
        "MODEL=gpt-4o-mini",
        "LLM_MODEL=anthropic/claude-sonnet-4-20250514",
        "APP_NAME=Corner Shop",
        "DB_NAME=shop_development",
        "UPLOADS=/var/lib/shop/uploads",
        "PASSWORD_FILE=/run/secrets/db_password",
        "OPENAI_BASE_URL=https://api.openai.com/v1",
        "TOKEN_URL=https://oauth2.googleapis.com/token",
        "STORAGE=https://s3.eu-west-1.amazonaws.com/assets",
        "DATABASE_URL=postgresql+asyncpg://app@localhost:5432/shop?sslmode=require",
        "DATABASE_URL=sqlite:///./data/app.db",
        "REDIS_URL=redis://127.0.0.1:6379/0",
        "CORS=http://localhost:3000,http://localhost:5173",
    ]
    .into_iter()
    .filter(|assignment| !is_plain(assignment))
    .collect();
    assert_eq!(masked, [""; 0]);
}

#[test]
fn weak_passwords_are_masked() {
    let plain: Vec<_> = [
        "DB_PASSWORD=sunshine",
        "PGPASSWORD=sunshine",
        "smtpPass=sunshine",
        "PASSWORD_USER=sunshine",
        "DB_PASSWORD_2=sunshine",
        "DOOR=bluehorse42",
        "DOOR=BlueHorse42",
        "DOOR=blue-horse-42",
        "DOOR=correct horse battery staple",
        "ADMIN=Winter2024!",
        "SITE_PIN=482913",
        "CARD=482913",
        "API_KEY=12345678",
        "SECRET=/usr/share/garden",
        "DATABASE_URL=postgres://app:garden@localhost/shop",
        "DATABASE_URL=postgres://app:gar/den@localhost/shop",
        "DATABASE_URL=mongodb://app:garden@one,two/shop",
        "REDIS_URL=redis://:garden@localhost",
        "PROXY=app:garden@proxy.example.com",
        "API_URL=https://example.com/feed?api_key=garden",
        "JDBC_URL=jdbc:sqlserver://localhost;user=app;password=garden",
        "DB_CONNECTION=Server=localhost;User=app;Password=garden",
        "DB_CONNECTION=host=localhost password=garden",
    ]
    .into_iter()
    .filter(|assignment| is_plain(assignment))
    .collect();
    assert_eq!(plain, [""; 0]);
}

#[test]
fn a_random_part_is_masked_under_any_name_and_anywhere_in_a_url() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        for (alphabet, length) in [
            (LETTERS_AND_DIGITS, 12),
            ("0123456789abcdef", 16),
            ("0123456789", 12),
            ("abcdefghijklmnopqrstuvwxyz", 24),
        ] {
            let part = random(&mut rng, alphabet, length);
            for assignment in [
                format!("X={part}"),
                format!("APP_NAME={part}"),
                format!("X=/{part}"),
                format!("HOOK_URL=https://example.com/hooks/{part}"),
                format!("HOOK_URL=https://example.com/?id={part}"),
                format!("HOOK_URL=https://{part}.example.com"),
                format!("HOOK_URL=https://{part}@example.com/1"),
            ] {
                assert!(!is_plain(&assignment), "{assignment}");
            }
        }
    }
}
