use auth_domain::email::Email;
use auth_domain::entity::user::User;
use auth_domain::input::Input;
use auth_domain::json::JsonObject;
use auth_domain::time::Clock;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::management::user_import::ImportedUser;

const CLEAN: &str =
    "email,name,id,email_verified\na@example.com,山田 花,u1,true\nb@example.com,\"B, the second\",u2,false\n";

fn read_as(bytes: &[u8], encoding: &str) -> Result<(Vec<Row>, Leftovers)> {
    let mut rows = Vec::new();
    let mut take = |row| {
        rows.push(row);
        Ok(())
    };
    let leftovers =
        read_rows(Decoded::new(bytes, Encoding::parse(encoding).unwrap()), None, Clock::default().now(), &mut take)?;
    Ok((rows, leftovers))
}

fn as_values(rows: Vec<Row>) -> Vec<Value> {
    rows.into_iter().map(|row| serde_json::to_value(row.user.unwrap()).unwrap()).collect()
}

fn users(text: &str) -> Vec<Value> {
    as_values(read_as(text.as_bytes(), "utf-8").unwrap().0)
}

fn failing_lines(text: &str) -> Vec<u64> {
    let fails = |row: &Row| !row.user.as_ref().is_ok_and(|user| ImportedUser::read(user).is_ok());
    read_as(text.as_bytes(), "utf-8").unwrap().0.into_iter().filter(fails).map(|row| row.line).collect()
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_gives_the_same_users() {
    for variant in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        "sep=;\nEmail list;;;\n\n E-Mail ;NAME;Id;Email Verified;\n a@example.com ; 山田 花;u1;TRUE;\n;;;;\n\nb@example.com;B, the second;u2;FALSE;".to_owned(),
        "メールアドレス\t氏名\tＩＤ\tverified\na@example.com\t山田 花\tu1\t1\nb@example.com\tB, the second\tu2\t0\n".to_owned(),
        r#"[{"email":"a@example.com","name":"山田 花","id":"u1","email_verified":true},{"id":"u2","email":"b@example.com","name":"B, the second"}]"#.to_owned(),
    ] {
        assert_eq!(users(&variant), users(CLEAN), "{variant}");
    }
}

#[test]
fn other_encodings_are_named_and_never_guessed() {
    let shift_jis = encoding_rs::SHIFT_JIS.encode(CLEAN).0;
    assert_eq!(as_values(read_as(&shift_jis, "Shift_JIS").unwrap().0), users(CLEAN));
    let message = read_as(&shift_jis, "utf-8").err().unwrap().to_string();
    assert!(message.contains("line 2") && message.contains("--encoding"), "{message}");
}

#[test]
fn other_products_exports_are_understood() {
    let auth0 = users(
        "user_id,email,email_verified,name,blocked,user_metadata.country\n\"'auth0|1\",\"'a@example.com\",true,\"'A\",true,\"'JP\"\n",
    );
    let expected = json!({
        "subject": "auth0|1", "email": "a@example.com", "email_verified": true, "name": "A", "disabled": true,
        "metadata": { "user_metadata": { "country": "JP" } },
    });
    assert_eq!(auth0, [expected]);

    let clerk = "id,first_name,last_name,primary_email_address,verified_email_addresses,password_digest\nuser_2a,'t,B,a@example.com,x@example.com|a@example.com,h\nuser_2b,花,山田,b@example.com,,h\n";
    assert_eq!(
        users(clerk).iter().map(|user| json!([user["name"], user["email_verified"]])).collect::<Vec<_>>(),
        [json!(["'t B", true]), json!(["山田 花", false])]
    );
    assert_eq!(Vec::from_iter(read_as(clerk.as_bytes(), "utf-8").unwrap().1.unused_columns), ["password_digest"]);

    let supabase = users(
        "id,role,email,email_confirmed_at,banned_until,raw_user_meta_data,created_at\n7f,authenticated,a@example.com,2024-01-02 03:04:05.678901+00,null,\"{\"\"a\"\":1}\",2024/1/5 9:30\n",
    );
    let expected = json!({
        "subject": "7f", "email": "a@example.com", "email_verified": true, "disabled": false,
        "created_at": "2024-01-05T09:30:00Z", "metadata": { "raw_user_meta_data": { "a": 1 } },
    });
    assert_eq!(supabase, [expected]);
}

#[test]
fn bad_rows_are_reported_on_the_line_where_they_begin() {
    let csv = "Title\n\nemail,id,note,created_at\nbad\n\na@example.com,1,\"two\nlines\"\nb@example.com,1.23E+17\nc@example.com,3,,01/02/2024\nd@example.com,4,,,extra\ne@example.com,5,\"open\nf@example.com,6,,\n";
    assert_eq!(failing_lines(csv), [4, 8, 9, 10, 11]);
    assert_eq!(failing_lines("email,id\na@example.com,1001.0\nb@example.com,v1.0\n"), [2]);
    assert_eq!(failing_lines(&csv.replace('\n', "\r\n")), [4, 8, 9, 10, 11]);
    assert_eq!(failing_lines("{\"email\":\"a@example.com\"}\n\n{broken\n{\"email\":5}\n"), [3, 4]);
    assert_eq!(failing_lines("[\n {\"email\":\"a@example.com\"},\n {\n  \"email\":\"bad\"\n }\n]"), [3]);
}

#[test]
fn an_ambiguous_or_endless_file_is_refused_with_the_cause() {
    let wide = format!("email{}", ",x".repeat(1000));
    let endless = format!("email,note\na@example.com,\"{}", "x\n".repeat(2_200_000));
    for (text, cause) in [
        ("email,E-Mail\n", "twice"),
        (wide.as_str(), "300 columns"),
        ("a@example.com,A\n", "header"),
        (endless.as_str(), "line 2"),
    ] {
        assert!(read_as(text.as_bytes(), "utf-8").err().unwrap().to_string().contains(cause));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_export_holds_no_formula_and_reads_back_whole(
        local in "[-+='a]{1,3}", name in "null|[-=+@＝'\",;あa]{1,6}", subject in "[-=+@'\",|a0]{1,6}", role in "[=,;\\[a]{1,4}"
    ) {
        let clock = Clock::default();
        let email = Email::parse(&format!("{local}@example.com")).unwrap();
        let metadata = JsonObject::from_text(r#"{"big":12345678901234567890123,"text":"=a\nb"}"#.to_owned()).unwrap();
        let user = User { name: Some(name), subject, roles: vec![role], metadata, ..User::new(clock.new_id(), clock.new_id(), email, clock.now()) };
        let mut file = export::frame(Format::Csv).0.into_bytes();
        export::write_csv(std::slice::from_ref(&user), &mut file).unwrap();

        let cells = csv::Reader::from_reader(file.as_slice()).into_records().next().unwrap().unwrap();
        prop_assert!(cells.iter().flat_map(|cell| cell.split(';')).all(|cell| !cell.starts_with(['=', '+', '-', '@', '＝'])));
        let read = ImportedUser::read(read_as(&file, "utf-8").unwrap().0[0].user.as_ref().unwrap()).unwrap();
        let options = read.user.options;
        prop_assert_eq!((read.user.email, read.user.subject, read.created_at), (user.email, Some(user.subject), Some(user.created_at)));
        prop_assert_eq!((options.name, options.roles), (Some(user.name), Some(user.roles)));
        prop_assert_eq!(options.metadata.unwrap().as_str().to_owned(), user.metadata.as_str());
    }
}
