//! The tables in the docs say what the code does.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use auth_domain::rate_limit::Rule;
use auth_domain::{Code, TextEnum, problem};
use auth_service::oidc::errors as oauth;

/// Each page on errors, with its word for "rule".
const ERROR_PAGES: [(&str, &str); 2] = [("errors.md", "Rule"), ("errors.ja.md", "ルール")];
const ERROR_PAGE_REASONS: [Code; 3] = [Code::UnknownClient, Code::InvalidRedirectUri, Code::LoginExpired];
const ONLY_IN_REDIRECTS: [Code; 5] = [
    Code::LoginRequired,
    Code::AccessDenied,
    Code::UnsupportedResponseType,
    Code::RequestNotSupported,
    Code::RequestUriNotSupported,
];
const PROBLEMS_THAT_OAUTH_SHARES: [Code; 4] =
    [Code::InvalidRequest, Code::InvalidClient, Code::InternalError, Code::ServiceUnavailable];

/// The first two cells of each row, in the tables whose first column has this heading.
fn rows(page: &str, heading: &str) -> BTreeSet<(String, String)> {
    let text = fs::read_to_string(format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let first_cells = |line: &str| {
        let mut cells = line.split('|').skip(1).map(|cell| cell.trim().trim_matches('`').to_owned());
        (cells.next().unwrap(), cells.next().unwrap())
    };
    let tables = text.split("\n\n").filter(|block| block.starts_with('|') && first_cells(block).0 == heading);
    tables.flat_map(|table| table.lines().skip(2)).map(first_cells).collect()
}

fn first_column(page: &str, heading: &str) -> BTreeSet<String> {
    rows(page, heading).into_iter().map(|(first, _)| first).collect()
}

fn is_problem(code: &Code) -> bool {
    problem::explain(*code).is_some()
}

fn help(command: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_auth-platform")).args(command).arg("--help").env_clear().output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

#[test]
fn both_error_pages_list_every_problem_code_with_its_status() {
    let codes = Code::ALL.iter().copied().filter(is_problem);
    let expected: BTreeSet<_> = codes.map(|code| (code.to_string(), code.status().to_string())).collect();
    for (page, _) in ERROR_PAGES {
        assert_eq!(rows(page, "code"), expected, "{page}");
    }
}

#[test]
fn both_error_pages_list_every_oauth_error_with_its_status() {
    let is_oauth = |code: &Code| {
        PROBLEMS_THAT_OAUTH_SHARES.contains(code) || !(is_problem(code) || ERROR_PAGE_REASONS.contains(code))
    };
    let row = |code: Code| {
        let status = match code {
            Code::InvalidClient => 401,
            _ if ONLY_IN_REDIRECTS.contains(&code) => 303,
            _ => code.status(),
        };
        (oauth::code(&code.because("any reason")).to_owned(), status.to_string())
    };
    let expected: BTreeSet<_> = Code::ALL.iter().copied().filter(is_oauth).map(row).collect();
    let reasons = BTreeSet::from(ERROR_PAGE_REASONS.map(|code| code.to_string()));
    for (page, _) in ERROR_PAGES {
        assert_eq!(rows(page, "error"), expected, "{page}");
        assert_eq!(first_column(page, "reason"), reasons, "{page}");
    }
}

#[test]
fn both_error_pages_list_every_rule_with_its_default() {
    let expected: BTreeSet<_> =
        Rule::ALL.iter().map(|rule| (rule.to_string(), rule.default_limit().to_string())).collect();
    for (page, heading) in ERROR_PAGES {
        assert_eq!(rows(page, heading), expected, "{page}");
    }
}

#[test]
fn the_configuration_page_lists_every_variable() {
    let text = help(&[]) + help(&["master-key", "rotate"]).as_str();
    let name = |rest: &str| rest.trim_start().split(['=', ']']).next().unwrap().to_owned();
    let variables: BTreeSet<_> = text.split("[env:").skip(1).map(name).collect();
    assert!(variables.contains("AUTH_LISTEN"), "{text}");
    assert_eq!(first_column("configuration.md", "Variable"), variables);
}

#[test]
fn the_configuration_page_lists_every_command() {
    let first_word = |line: &str| line.split_whitespace().next().unwrap().to_owned();
    let text = help(&[]);
    let section = text.split("\n\n").find(|block| block.starts_with("Commands:")).unwrap();
    let commands: BTreeSet<_> = section.lines().skip(1).map(first_word).filter(|name| name != "help").collect();
    let usages = first_column("configuration.md", "Command");
    let documented: BTreeSet<_> = usages.iter().map(String::as_str).map(first_word).collect();
    assert_eq!(documented, commands);
}
