//! Named secrets, their history and their projects.
