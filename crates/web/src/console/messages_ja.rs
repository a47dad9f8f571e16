//! The Japanese for the API's messages, keyed by their English text.

/// `{}` is a variable part. The Japanese has the same parts in the same order, and `{translated}` for one that is
/// itself a term or a message. The first entry that fits is used.
pub(super) const MESSAGES: &[(&str, &str)] = &[
    // Any field
    ("is required", "入力してください。"),
    ("is not a field that can be given here", "この項目は指定できません。"),
    ("must not be empty", "空欄にはできません。"),
    ("must have at most {} characters", "{}文字以内で入力してください。"),
    ("must have 1 to {} characters", "1〜{}文字で入力してください。"),
    ("must not contain control characters", "改行やタブなどの制御文字は使えません。"),
    ("must be a string", "文字列を入力してください。"),
    ("must be true or false", "true または false を指定してください。"),
    ("must be a whole number from {} to {}", "{}〜{}の整数を入力してください。"),
    ("must be an array", "配列で入力してください。"),
    ("must be an object", "JSON オブジェクトで入力してください。"),
    ("must have at most {} items", "{}件以内にしてください。"),
    ("must be one of: {}", "次のいずれかを指定してください：{}"),
    ("must be an id that starts with {}", "{} で始まる ID を指定してください。"),
    (
        "must be an RFC 3339 time, such as 2030-01-31T12:00:00Z",
        "日時を RFC 3339 の形式で入力してください（例：2030-01-31T12:00:00Z）。",
    ),
    ("This is not valid JSON: {}.", "JSON の形式が正しくありません（{}）。"),
    ("The JSON nests deeper than {} levels.", "JSON の入れ子は{}階層までにしてください。"),
    ("The property `{}` is repeated.", "プロパティ「{}」が重複しています。"),
    ("There is no such {}.", "{translated}が見つかりません。すでに削除されている可能性があります。"),
    // Addresses
    (
        "must be an email address, such as name@example.com",
        "メールアドレスの形式で入力してください（例：name@example.com）。",
    ),
    (
        "must be an email address in ASCII characters (an international domain in its xn-- form)",
        "メールアドレスは半角の英数字と記号で入力してください（国際化ドメインは xn-- 形式）。",
    ),
    (
        "must be a URI with spaces, quotes and non-ASCII characters percent-encoded",
        "URI に含まれる空白、引用符、ASCII 以外の文字は、パーセントエンコードしてください。",
    ),
    ("must be an absolute URI", "https:// などのスキームから始まる完全な URI を入力してください。"),
    ("must not have a fragment", "フラグメント（# 以降）は使えません。"),
    ("must not hold a user name or password", "ユーザー名やパスワードを含めることはできません。"),
    ("must use https or a native app's own scheme", "https か、ネイティブアプリ独自のスキームを使ってください。"),
    ("must use https, unless its host is loopback", "ループバックアドレス以外では https を使ってください。"),
    ("must not have a wildcard: it is matched exactly", "完全一致で照合されるため、ワイルドカードは使えません。"),
    ("must start with a scheme, such as https://", "https:// などのスキームから入力してください。"),
    (
        "must end in the signing certificate's SHA-256 hash, in base64url without padding",
        "末尾には、署名証明書の SHA-256 ハッシュをパディングなしの base64url で指定してください。",
    ),
    (
        "must be an origin without a path, such as https://app.example.com",
        "パスを含まないオリジンを入力してください（例：https://app.example.com）。",
    ),
    ("must be an https URL", "https の URL を入力してください。"),
    ("must have a host", "ホスト名を含めてください。"),
    (
        "must be a host name without scheme or port, such as example.com",
        "スキームやポート番号を含まないホスト名を入力してください（例：example.com）。",
    ),
    (
        "must not lead to a loopback, private or link-local address, unless the operator's AUTH_OUTBOUND_ALLOW lists it",
        "ループバック、プライベート、リンクローカルのアドレスは、運用者が AUTH_OUTBOUND_ALLOW で許可した場合のみ使えます。",
    ),
    (
        "must use https, unless its address is in the operator's AUTH_OUTBOUND_ALLOW",
        "運用者が AUTH_OUTBOUND_ALLOW で許可したアドレス以外では、https を使ってください。",
    ),
    // Environments
    (
        "cannot be set on the first Environment, whose issuer is the public URL",
        "最初の環境は公開 URL を発行者 URL として使うため、設定できません。",
    ),
    (
        "must be among the operator's AUTH_ALLOWED_DOMAINS, and not the public URL's host",
        "運用者が AUTH_ALLOWED_DOMAINS で許可したドメインを指定してください。公開 URL のホスト名は使えません。",
    ),
    ("Another Environment has this domain.", "このドメインは別の環境で使われています。"),
    (
        "would change the passkey RP ID, which is frozen at {} now that passkeys exist",
        "パスキーが登録されているため、パスキーのドメイン（RP ID）を {} から変更することはできません。",
    ),
    ("must be 6 or 8", "6 または 8 を入力してください。"),
    ("must be a colour such as #4f46e5", "色を #rrggbb の形式で入力してください（例：#4f46e5）。"),
    (
        "must be an app's identifier: letters and digits in parts joined by dots",
        "英数字をドットでつないだ、アプリの識別子を入力してください。",
    ),
    (
        "must be a SHA-256 fingerprint: 32 pairs of hex digits joined by colons",
        "SHA-256 フィンガープリント（2桁の16進数32個をコロンでつないだもの）を入力してください。",
    ),
    (
        "must be no looser than {}; only the operator can loosen it",
        "上限（{}）より緩い値は設定できません。緩和が必要な場合は、運用者に依頼してください。",
    ),
    ("must be {}, such as {}, with numbers above zero", "{translated}を1以上の整数で入力してください（例：{}）。"),
    (
        "The Environment has {} keys. Revoke retired ones first.",
        "この環境には署名鍵が{}個あります。先に retired の鍵を失効させてください。",
    ),
    // API keys and members
    ("must have read or write", "read または write を選択してください。"),
    ("must be in the future", "未来の日時を指定してください。"),
    ("must be an Environment of this Workspace", "このワークスペースの環境を選択してください。"),
    ("This address is already a member.", "このメールアドレスは、すでにメンバーに追加されています。"),
    (
        "This is the Workspace's last owner. Add another owner first.",
        "このワークスペースの最後のオーナーです。先に別のオーナーを追加してください。",
    ),
    // Clients
    (
        "must be one scope name: printable ASCII without spaces, quotes or backslashes",
        "スコープ名は1つずつ、半角の英数字と記号で入力してください。空白、引用符、バックスラッシュは使えません。",
    ),
    ("is only for confidential Clients", "confidential クライアントでのみ使えます。"),
    ("can be false only for a confidential Client", "無効にできるのは confidential クライアントだけです。"),
    ("A public Client has no secrets.", "public クライアントにはシークレットを追加できません。"),
    (
        "The Client already has two live secrets. Delete one first.",
        "有効なシークレットがすでに2つあります。先にどちらかを削除してください。",
    ),
    // Users
    ("must not be a Client's id", "クライアント ID は使えません。"),
    (
        "must be ASCII, as OpenID Connect demands of `sub`",
        "OpenID Connect の仕様により、sub には半角の英数字と記号のみ使えます。",
    ),
    ("Another user has this email address.", "このメールアドレスは別のユーザーが使っています。"),
    ("Another user has this subject.", "このサブジェクトは別のユーザーが使っています。"),
    // Providers and webhooks
    ("must include openid", "openid を含めてください。"),
    (
        "is required for Apple, and is for Apple only",
        "Apple では必須です。それ以外のプロバイダーでは空欄にしてください。",
    ),
    (
        "must be the provider's secret; for Apple, the whole text of the .p8 key",
        "プロバイダーのシークレットを入力してください。Apple の場合は、.p8 キーの内容をすべて入力してください。",
    ),
    ("is required for the type oidc", "種類が oidc の場合は必須です。"),
    (
        "must be the issuer itself, without a query or /.well-known/…",
        "クエリや /.well-known/… を付けずに、発行者 URL だけを入力してください。",
    ),
    ("An Environment can have at most {} providers.", "1つの環境に追加できるプロバイダーは{}個までです。"),
    ("must have at least one event", "イベントを1つ以上選択してください。"),
    ("An Environment can have at most {} webhooks.", "1つの環境に追加できる Webhook は{}個までです。"),
    ("The webhook is disabled. Enable it first.", "この Webhook は無効になっています。先に有効にしてください。"),
    // An imported file
    (
        "it has more than {} rows; use `auth-platform users import`",
        "{}行を超えています。分割するか、auth-platform users import を実行してください。",
    ),
    (
        "none of the first {} rows is a header with a column of addresses, such as `email`",
        "先頭の{}行に、メールアドレスの列（email など）を含むヘッダー行が見つかりません。",
    ),
    ("there are more than {} columns", "列の数が{}を超えています。"),
    (
        "the column {} stands twice; remove or rename one",
        "列「{}」が重複しています。どちらかを削除するか、名前を変更してください。",
    ),
    (
        "the object on line {} spans several lines. Put each user on one line, or all of them in one array",
        "{}行目のオブジェクトが複数の行にまたがっています。ユーザーを1行に1人ずつ記述するか、全体を1つの配列にしてください。",
    ),
    ("the JSON array cannot be read: {}", "JSON 配列を読み込めません（{}）。"),
    ("column {}, which has no header", "{}列目（ヘッダーなし）"),
    // An imported row
    ("it is not a JSON object", "JSON オブジェクトではありません。"),
    (
        "it has more cells than the header's {}; a value that holds the delimiter needs quotes",
        "ヘッダー行（{}列）より列が多くなっています。区切り文字を含む値は、引用符で囲んでください。",
    ),
    (
        "a quote here is not closed, and has swallowed the rows after it; those are not imported",
        "引用符が閉じられていないため、後続の行がこの行の一部として読み込まれました。それらの行はインポートされていません。",
    ),
    ("must be text", "文字列を指定してください。"),
    ("must be true or false, not {}", "「{}」は使えません。true または false を指定してください。"),
    ("must be JSON. {}", "JSON で指定してください。{translated}"),
    ("must be a JSON object", "JSON オブジェクトを指定してください。"),
    (
        "is {}, a number that was reformatted on its way here. Export it again, and keep the column as text",
        "「{}」は、表計算ソフトなどで書式が変わった数値です。列を文字列として扱い、エクスポートし直してください。",
    ),
    (
        "is {}, which is not a date that begins with its year. Write it as 2030-01-31 12:00, or remove the column",
        "「{}」は、年から始まる日付ではありません。2030-01-31 12:00 の形式にするか、列を削除してください。",
    ),
    ("gives the metadata member {} a second time", "メタデータの項目「{}」が重複しています。"),
    ("belongs to a user with another subject", "サブジェクトが異なる別のユーザーが使っています。"),
    ("belongs to a user with another address", "メールアドレスが異なる別のユーザーが使っています。"),
];

/// Words that occur only as a message's variable part.
pub(super) const TERMS: &[(&str, &str)] = &[
    ("a count", "回数"),
    ("count/seconds (30 days at most)", "「回数/秒数」（最長30日）"),
    ("secret", "シークレット"),
    ("passkey", "パスキー"),
    ("session", "セッション"),
    ("grant", "アクセス許可"),
    ("identity", "連携アカウント"),
];

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    fn code_without_tests(path: &Path) -> String {
        if path.is_dir() {
            fs::read_dir(path).unwrap().map(|entry| code_without_tests(&entry.unwrap().path())).collect()
        } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            fs::read_to_string(path).unwrap().split("#[cfg(test)]").next().unwrap().to_owned()
        } else {
            String::new()
        }
    }

    /// Turns `{name:.40}` into `{}`.
    fn with_bare_placeholders(code: &str) -> String {
        let parts = code.split('{').map(|part| {
            let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_:.".contains(c));
            if rest.starts_with('}') { rest } else { part }
        });
        parts.collect::<Vec<_>>().join("{")
    }

    #[test]
    fn every_key_is_still_a_string_in_the_source() {
        let sources = ["../domain/src", "../service/src", "src/console/import_page.rs"]
            .map(|path| code_without_tests(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path)));
        let code = with_bare_placeholders(&sources.concat());
        let is_string = |text: &str| code.contains(&format!("\"{text}\""));
        for &(key, _) in MESSAGES.iter().chain(TERMS) {
            // `concat!` appends a last part without a placeholder.
            assert!(is_string(key) || is_string(key.trim_end_matches("{}")), "nothing says `{key}` any more");
        }
    }
}
