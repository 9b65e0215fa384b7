//! The commands under `askgrid agents`.

use clap::Subcommand;

use super::AgentFlags;

#[derive(Subcommand)]
pub enum Agents {
    /// List the saved agents
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Save an agent under a name
    Add {
        name: String,
        /// A Google resource name, an agent's URL, or a card's URL or file
        agent: String,
        #[command(flatten)]
        flags: AgentFlags,
    },
    /// Forget a saved agent and its sign-in; its contexts stay
    Remove { name: String },
    /// Sign in to an agent in the way that its card asks for
    Login {
        /// A saved agent's name, or any agent's address
        agent: String,
        #[command(flatten)]
        flags: AgentFlags,
    },
    /// Forget the tokens and secrets that `login` kept for an agent
    Logout {
        /// A saved agent's name, or any agent's address
        agent: String,
    },
    /// List the data agents of a Google Cloud project
    Discover {
        /// By default, the project of your Google credentials
        #[arg(long)]
        project: Option<String>,
        /// By default, every location
        #[arg(long)]
        location: Option<String>,
        /// Send requests here, in place of Google's host
        #[arg(long, value_name = "URL")]
        endpoint: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}
