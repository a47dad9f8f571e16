//! What a file's columns mean: ours, Auth0's, Clerk's and Supabase's, in any case and spelling.

use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result};

use super::{cells, unreadable};

const MAX_COLUMNS: usize = 300;

/// A longer header is an unused column: every row would copy it into its metadata.
const MAX_HEADER_BYTES: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Email,
    Subject,
    Verified,
    VerifiedAt,
    VerifiedAddresses,
    Name,
    GivenName,
    FamilyName,
    Disabled,
    DisabledUntil,
    DeletedAt,
    Roles,
    Metadata,
    /// Goes into `metadata` under its own name.
    OtherMetadata,
    Time(&'static str),
}

/// Where a file has several names of one meaning, the first here is used.
const NAMES: &[(Meaning, &[&str])] = &[
    (
        Meaning::Email,
        &[
            "email",
            "emailaddress",
            "primaryemailaddress",
            "primaryemail",
            "mail",
            "mailaddress",
            "メールアドレス",
            "eメールアドレス",
            "eメール",
            "メール",
        ],
    ),
    (Meaning::Subject, &["subject", "sub", "userid", "id", "uid", "ユーザーid"]),
    (Meaning::Verified, &["emailverified", "verified"]),
    (Meaning::VerifiedAt, &["emailconfirmedat"]),
    (Meaning::VerifiedAddresses, &["verifiedemailaddresses"]),
    (Meaning::Name, &["name", "fullname", "displayname", "氏名", "名前"]),
    (Meaning::GivenName, &["givenname", "firstname", "名"]),
    (Meaning::FamilyName, &["familyname", "lastname", "姓"]),
    (Meaning::Disabled, &["disabled", "blocked", "banned"]),
    (Meaning::DisabledUntil, &["banneduntil"]),
    (Meaning::DeletedAt, &["deletedat"]),
    (Meaning::Roles, &["roles"]),
    (Meaning::Metadata, &["metadata"]),
    (Meaning::Time("created_at"), &["createdat"]),
    (Meaning::Time("updated_at"), &["updatedat"]),
    (Meaning::Time("last_sign_in_at"), &["lastsigninat", "lastlogin"]),
];

/// Lower case, without punctuation or spaces, and with full-width letters as ASCII.
fn normalized(header: &str) -> String {
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xFEE0) as u8) } else { c };
    header.chars().map(narrow).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A column's meaning, and its name's rank among those of that meaning.
fn recognize(header: &str) -> Option<(Meaning, usize)> {
    let name = normalized(Some(header).filter(|header| header.len() <= MAX_HEADER_BYTES)?);
    let known =
        NAMES.iter().find_map(|(meaning, names)| Some((*meaning, names.iter().position(|known| *known == name)?)));
    // Auth0's CSV has a column for each member, as in user_metadata.country.
    known.or_else(|| normalized(header.split('.').next()?).ends_with("metadata").then_some((Meaning::OtherMetadata, 0)))
}

pub(super) struct Columns {
    pub headers: Vec<String>,
    meanings: Vec<Option<Meaning>>,
}

impl Columns {
    /// How many of these are columns that we know, if one of them is the address.
    pub fn recognized<'a>(headers: impl Iterator<Item = &'a str>) -> Option<usize> {
        let meanings: Vec<Meaning> = headers.filter_map(recognize).map(|(meaning, _)| meaning).collect();
        meanings.contains(&Meaning::Email).then_some(meanings.len())
    }

    pub fn new(headers: Vec<String>) -> Result<Self> {
        if headers.len() > MAX_COLUMNS {
            return Err(unreadable(format!("there are more than {MAX_COLUMNS} columns")));
        }
        let found: Vec<_> = headers.iter().map(|header| recognize(header)).collect();
        let meaning = |(index, own): (usize, &Option<(Meaning, usize)>)| match *own {
            Some((Meaning::OtherMetadata, _)) | None => Ok(own.map(|(meaning, _)| meaning)),
            Some((meaning, rank)) if found.iter().flatten().any(|other| other.0 == meaning && other.1 < rank) => {
                Ok(None)
            }
            Some(_) if found[..index].contains(own) => {
                Err(unreadable(format!("the column {} stands twice; remove or rename one", headers[index])))
            }
            Some((meaning, _)) => Ok(Some(meaning)),
        };
        let meanings = found.iter().enumerate().map(meaning).collect::<Result<_>>()?;
        Ok(Self { headers, meanings })
    }

    pub fn unused(&self) -> impl Iterator<Item = (usize, &String)> {
        self.headers.iter().enumerate().filter(|(index, _)| self.meanings[*index].is_none())
    }

    /// Whether the file gives old ids, and yet this row has none.
    pub fn lacks_subject(&self, user: &Result<Json>) -> bool {
        self.subject().is_some() && user.as_ref().is_ok_and(|user| user.get("subject").is_none())
    }

    pub fn email(&self) -> Option<usize> {
        self.meanings.iter().position(|meaning| *meaning == Some(Meaning::Email))
    }

    pub fn subject(&self) -> Option<usize> {
        self.meanings.iter().position(|meaning| *meaning == Some(Meaning::Subject))
    }

    /// A row as the import's JSON. Anything of it that cannot be read fails the whole row.
    pub fn user(&self, values: impl Iterator<Item = Json>, now: Timestamp) -> Result<Json> {
        let mut draft = Draft::default();
        for ((header, meaning), value) in self.headers.iter().zip(&self.meanings).zip(values) {
            if let Some(meaning) = meaning.filter(|_| !cells::is_blank(&value)) {
                draft
                    .take(header, meaning, value, now)
                    .map_err(|problem| Error::invalid_field(format!("/{header}"), problem))?;
            }
        }
        Ok(draft.finish())
    }
}

#[derive(Default)]
struct Draft {
    fields: Vec<(String, Json)>,
    verified: Option<bool>,
    seems_verified: bool,
    verified_addresses: Option<Json>,
    given_name: String,
    family_name: String,
    disabled: bool,
    metadata: Vec<(String, Json)>,
}

impl Draft {
    fn set(&mut self, field: &str, value: Json) {
        self.fields.push((field.to_owned(), value));
    }

    fn take(&mut self, header: &str, meaning: Meaning, value: Json, now: Timestamp) -> cells::Read<()> {
        match meaning {
            Meaning::Email => self.set("email", value),
            Meaning::Subject => self.set("subject", Json::String(cells::subject(&value)?.to_owned())),
            Meaning::Verified => self.verified = Some(cells::flag(&value)?),
            Meaning::VerifiedAt => self.seems_verified = cells::time(&value).map(|_| true)?,
            Meaning::VerifiedAddresses => self.verified_addresses = Some(cells::list(value)?),
            Meaning::Name => self.set("name", Json::String(cells::text(&value)?.to_owned())),
            Meaning::GivenName => cells::text(&value)?.clone_into(&mut self.given_name),
            Meaning::FamilyName => cells::text(&value)?.clone_into(&mut self.family_name),
            Meaning::Disabled => self.disabled |= cells::flag(&value)?,
            Meaning::DisabledUntil => self.disabled |= value.as_str() == Some("infinity") || cells::time(&value)? > now,
            Meaning::DeletedAt => self.disabled |= cells::time(&value).map(|_| true)?,
            Meaning::Roles => self.set("roles", cells::list(value)?),
            Meaning::Time(field) => self.set(field, Json::String(cells::time(&value)?.to_string())),
            Meaning::Metadata => match cells::structured(value)? {
                Json::Object(members) => {
                    if let Some((name, _)) =
                        members.iter().find(|(name, _)| self.metadata.iter().any(|(own, _)| own == name))
                    {
                        return Err(given_twice(name));
                    }
                    self.metadata.extend(members);
                }
                _ => return Err("must be a JSON object".to_owned()),
            },
            Meaning::OtherMetadata => {
                let path: Vec<&str> = header.split('.').take(8).collect();
                let value = if path.len() == 1 { cells::structured(value)? } else { value };
                put(&mut self.metadata, &path[usize::from(normalized(path[0]) == "metadata")..], value)?;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Json {
        let field = |name: &str| self.fields.iter().find(|(own, _)| own == name).and_then(|(_, value)| value.as_str());
        let email = field("email").unwrap_or_default().trim();
        let mut addresses = self.verified_addresses.iter().flat_map(Json::items).filter_map(Json::as_str);
        let listed = addresses.any(|address| address.eq_ignore_ascii_case(email));
        let (given, family) = (self.given_name.as_str(), self.family_name.as_str());
        // Japanese, Chinese and Korean names put the family first.
        let family_first = family.starts_with(|c| ('\u{3040}'..='\u{D7AF}').contains(&c));
        let joined = if family_first { [family, given] } else { [given, family] }.join(" ");
        if field("name").is_none() && joined != " " {
            self.set("name", Json::String(joined));
        }
        self.set("email_verified", Json::Bool(self.verified.unwrap_or(self.seems_verified || listed)));
        self.set("disabled", Json::Bool(self.disabled));
        self.fields.push(("metadata".to_owned(), Json::Object(self.metadata)));
        Json::Object(self.fields)
    }
}

fn given_twice(name: &str) -> String {
    format!("gives the metadata member {name:.100} a second time")
}

fn put(members: &mut Vec<(String, Json)>, path: &[&str], value: Json) -> cells::Read<()> {
    let Some((name, rest)) = path.split_first() else { return Ok(()) };
    match members.iter_mut().find(|(own, _)| own == name) {
        Some((_, Json::Object(inner))) if !rest.is_empty() => put(inner, rest, value),
        Some(_) => Err(given_twice(name)),
        None => {
            members.push((
                (*name).to_owned(),
                rest.iter().rfold(value, |inner, name| Json::Object(vec![((*name).to_owned(), inner)])),
            ));
            Ok(())
        }
    }
}
