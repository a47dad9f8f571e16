use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Debug, Clone, Copy, Default)]
pub enum Behaviour {
    #[default]
    Accept,
    /// Answers each recipient with 451.
    Defer,
    /// Answers each recipient with 550.
    Refuse,
    /// Hangs up on every command.
    Down,
}

#[derive(Debug, Clone)]
pub struct Mail {
    /// The envelope's recipient.
    pub to: String,
    pub subject: String,
    pub text: String,
    pub html: String,
    pub raw: String,
}

impl Mail {
    pub fn code(&self) -> String {
        let runs: Vec<&str> = self.subject.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
        assert_eq!(runs.len(), 1, "the subject holds one run of digits: {}", self.subject);
        runs[0].to_owned()
    }
}

#[derive(Default)]
struct State {
    behaviour: Behaviour,
    unread: Vec<Mail>,
    refusals: usize,
    connections: usize,
}

/// An SMTP server on loopback.
#[derive(Clone)]
pub struct MailServer {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl MailServer {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { url: format!("smtp://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let accepting = server.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(accepting.clone().converse(stream));
            }
        });
        server
    }

    pub fn behave(&self, behaviour: Behaviour) {
        self.state.lock().unwrap().behaviour = behaviour;
    }

    /// How often it has deferred, refused or hung up.
    pub fn refusals(&self) -> usize {
        self.state.lock().unwrap().refusals
    }

    pub fn connections(&self) -> usize {
        self.state.lock().unwrap().connections
    }

    pub fn unread(&self, to: &str) -> usize {
        self.state.lock().unwrap().unread.iter().filter(|mail| mail.to == to).count()
    }

    /// Waits for the oldest unread mail to an address, and takes it.
    pub async fn next(&self, to: &str) -> Mail {
        super::eventually(&format!("a mail to {to}"), async || {
            let unread = &mut self.state.lock().unwrap().unread;
            unread.iter().position(|mail| mail.to == to).map(|position| unread.remove(position))
        })
        .await
    }

    async fn converse(self, stream: TcpStream) -> std::io::Result<()> {
        self.state.lock().unwrap().connections += 1;
        let (reader, mut writer) = stream.into_split();
        let mut lines = BufReader::new(reader).lines();
        let mut to = String::new();
        writer.write_all(b"220 test\r\n").await?;
        while let Some(line) = lines.next_line().await? {
            let behaviour = self.state.lock().unwrap().behaviour;
            let answer = match (line.get(..4).unwrap_or_default(), behaviour) {
                (_, Behaviour::Down) => "421 down",
                ("RCPT", Behaviour::Defer) => "451 later",
                ("RCPT", Behaviour::Refuse) => "550 no such mailbox",
                ("RCPT", _) => {
                    line.split(['<', '>']).nth(1).unwrap().clone_into(&mut to);
                    "250 ok"
                }
                ("DATA", _) => {
                    writer.write_all(b"354 go on\r\n").await?;
                    let mut raw = String::new();
                    while let Some(line) = lines.next_line().await?.filter(|line| line != ".") {
                        raw.extend([line.strip_prefix('.').unwrap_or(&line), "\r\n"]);
                    }
                    self.receive(&to, raw);
                    "250 ok"
                }
                ("QUIT", _) => "221 bye",
                _ => "250 ok",
            };
            self.state.lock().unwrap().refusals += usize::from(!answer.starts_with('2'));
            writer.write_all(format!("{answer}\r\n").as_bytes()).await?;
            if matches!(&answer[..3], "421" | "221") {
                break;
            }
        }
        Ok(())
    }

    fn receive(&self, to: &str, raw: String) {
        let message = mail_parser::MessageParser::default().parse(&raw).unwrap();
        let (subject, text, html) = (
            message.subject().unwrap().to_owned(),
            message.body_text(0).unwrap().into(),
            message.body_html(0).unwrap().into(),
        );
        drop(message);
        self.state.lock().unwrap().unread.push(Mail { to: to.to_owned(), subject, text, html, raw });
    }
}
