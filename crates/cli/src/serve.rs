//! `crucible serve`, `backup` and `restore`.

use std::io::BufReader;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use server::{App, Config, Db};
use tokio::net::TcpListener;

use crate::files::Draft;
use crate::home::Home;
use crate::output;
use crate::studies::file::Loaded;

const TOKEN_VARIABLE: &str = "CRUCIBLE_RESEARCHER_TOKEN";
/// How long requests that have begun may take, once the server is told to stop.
const FAREWELL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Database {
    /// An SQLite file or a postgres:// URL [default: studies.sqlite in Crucible's folder]
    #[arg(long, env = "CRUCIBLE_DATABASE", hide_env_values = true)]
    database: Option<String>,
}

impl Database {
    fn location(&self) -> Result<String> {
        let usual = || Ok(Home::open()?.folder.join("studies.sqlite").display().to_string());
        self.database.clone().filter(|given| !given.is_empty()).map_or_else(usual, Ok)
    }

    /// `None` if none was named and the usual one does not exist.
    pub async fn open_if_any(&self) -> Result<Option<Db>> {
        let is_absent = self.database.is_none() && !std::path::Path::new(&self.location()?).exists();
        if is_absent { Ok(None) } else { self.open_existing().await.map(Some) }
    }

    /// A mistyped path must not pass for an empty database.
    pub async fn open_existing(&self) -> Result<Db> {
        let location = self.location()?;
        ensure!(
            Db::file(&location).is_none_or(|file| file.is_file()),
            "There is no such database. Give the server's own with --database."
        );
        Db::open(&location).await
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// Study files to publish. Those published before are served without being named
    studies: Vec<PathBuf>,
    /// The address and port. Port 0 takes any free one
    #[arg(long, default_value = "127.0.0.1:8787")]
    listen: SocketAddr,
    /// The address that participants use, such as https://studies.example.org
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Replace the researcher's token, and print the new one
    #[arg(long)]
    new_token: bool,
    /// The most connections that this replica opens to PostgreSQL
    #[arg(long, value_name = "N", default_value_t = server::POSTGRES_CONNECTIONS, value_parser = clap::value_parser!(u32).range(1..=1_000))]
    connections: u32,
    #[command(flatten)]
    sharing: crate::sharing::Sharing,
    #[command(flatten)]
    database: Database,
}

#[derive(clap::Args)]
pub struct BackupArgs {
    file: PathBuf,
    #[command(flatten)]
    database: Database,
}

/// The researcher's token, if this start made it. Only its hash is kept, so it is shown once.
async fn settle_token(db: &Db, replace: bool) -> Result<Option<String>> {
    if let Ok(given) = std::env::var(TOKEN_VARIABLE) {
        let is_sound = (20..=200).contains(&given.len())
            && given.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+/=.".contains(&byte));
        ensure!(is_sound, "{TOKEN_VARIABLE} must be 20 to 200 random letters and digits.");
        ensure!(!replace, "{TOKEN_VARIABLE} sets the token. Change that, or unset it to use --new-token.");
        db.set_researcher_token(&given, true).await?;
        return Ok(None);
    }
    let token = server::new_token()?;
    Ok(db.set_researcher_token(&token, replace).await?.then_some(token))
}

async fn told_to_stop() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => (), _ = tokio::signal::ctrl_c() => () };
    }
    let _ = tokio::signal::ctrl_c().await;
}

async fn serve(args: Args, as_json: bool) -> Result<()> {
    let origin = |url: &String| {
        let invitation =
            study::invitation::Invitation::parse(&format!("{}/join/any", url.trim_end_matches('/')));
        invitation
            .ok()
            .map(|invitation| invitation.server)
            .context("--public-url must be an https address with no path.")
    };
    let public_url = args.public_url.as_ref().map(origin).transpose()?;
    let publications =
        args.studies.iter().map(|path| Loaded::publication(path)).collect::<Result<Vec<_>>>()?;
    let listener = TcpListener::bind(args.listen).await;
    let listener = listener
        .with_context(|| format!("Cannot listen on {}. Choose another address with --listen", args.listen))?;
    let location = args.database.location()?;
    let db = Db::open_with(&location, args.connections).await?;
    let has_library = args.sharing.host(&db).await?;
    for publication in &publications {
        if db.publish(publication).await? {
            output::complain(&format!(
                "Logged an amendment to `{}`: {}",
                publication.study.id, publication.version.reason
            ));
        }
        let relay =
            publication.study.relay.iter().filter(|relay| std::env::var_os(&relay.key_variable).is_none());
        relay.for_each(|relay| {
            output::complain(&format!("{} is not set, so the relay sends no key.", relay.key_variable))
        });
    }
    if !args.listen.ip().is_loopback() {
        output::complain("This server speaks plain HTTP. Let people reach it only through a TLS proxy.");
    }
    let (app, ids) = (
        App::new(db.clone(), Config { public_url: public_url.clone(), ..Config::default() })?,
        db.study_ids().await?,
    );
    let checker = args.sharing.start_checker(&app).await?;
    let (url, token) =
        (format!("http://{}", listener.local_addr()?), settle_token(&db, args.new_token).await?);
    let public = public_url.unwrap_or_else(|| url.clone());
    let mut lines = vec![format!("Listening on {url}"), format!("Dashboard: {public}/dashboard")];
    lines.extend(Db::file(&location).map(|file| format!("Database: {}", file.display())));
    lines.extend(token.iter().map(|token| format!("The researcher's token, shown only this once: {token}")));
    lines.extend(ids.iter().map(|id| format!("Join link: {public}/join/{id}")));
    let library = has_library.then(|| format!("{public}/library"));
    lines.extend(library.iter().map(|address| format!("Shared library: {address}")));
    output::either(
        as_json,
        &json!({ "url": url, "token": token, "studies": ids, "library": library }),
        &lines.join("\n"),
    )?;

    let deadline = async {
        told_to_stop().await;
        tokio::time::sleep(FAREWELL).await;
    };
    tokio::select! { served = server::serve(app, listener, told_to_stop()) => served?, () = deadline => {} }
    drop(checker);
    db.close().await;
    Ok(())
}

/// The other commands need one thread. The server gets a runtime with all the cores.
pub async fn run(args: Args, as_json: bool) -> Result<()> {
    tokio::task::spawn_blocking(move || tokio::runtime::Runtime::new()?.block_on(serve(args, as_json)))
        .await?
}

pub async fn back_up(args: &BackupArgs, as_json: bool) -> Result<()> {
    let name = args.file.display().to_string();
    ensure!(!args.file.exists(), "{name} already exists. Give the backup a new name.");
    let (db, mut draft) = (args.database.open_existing().await?, Draft::at(&args.file)?);
    let rows = db.back_up(&mut draft.0).await?;
    draft.finish()?;
    Ok(output::either(
        as_json,
        &json!({ "file": name, "rows": rows }),
        &format!("Wrote {rows} rows to {name}."),
    )?)
}

pub async fn restore(args: &BackupArgs, as_json: bool) -> Result<()> {
    let file =
        std::fs::File::open(&args.file).with_context(|| format!("Cannot open {}", args.file.display()))?;
    let db = Db::open(&args.database.location()?).await?;
    let rows = db.restore(BufReader::new(file)).await?;
    db.close().await;
    Ok(output::either(as_json, &json!({ "rows": rows }), &format!("Restored {rows} rows."))?)
}
