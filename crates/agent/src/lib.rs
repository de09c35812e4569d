//! The daemon, the agent tools and the installers for each host.
