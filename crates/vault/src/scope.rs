//! Which secrets a caller reaches.

use crate::{GLOBAL, Label, ProjectName};

/// A caller's view of the vault. It limits what can be used, never what is masked.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The project that a bare name means first.
    pub project: Option<ProjectName>,
    /// The only projects within reach, with [`GLOBAL`] for the secrets outside any. `None` means all.
    pub limit: Option<Vec<String>>,
}

impl Scope {
    /// Whether the caller may use this secret.
    pub fn reaches(&self, label: &Label) -> bool {
        self.reaches_project(label.project.as_ref())
    }

    /// Whether the caller may use this project's secrets, or with `None` the global ones.
    pub fn reaches_project(&self, project: Option<&ProjectName>) -> bool {
        let project = project.map_or(GLOBAL, ProjectName::as_str);
        self.limit.as_ref().is_none_or(|projects| projects.iter().any(|allowed| allowed == project))
    }

    /// What `label` can mean here, the better meaning first.
    pub(crate) fn meanings(&self, label: &Label) -> impl Iterator<Item = Label> {
        let in_project = match (&label.project, &self.project) {
            (None, Some(project)) => {
                Some(Label { project: Some(project.clone()), name: label.name.clone() })
            }
            _ => None,
        };
        in_project.into_iter().chain([label.clone()]).filter(|label| self.reaches(label))
    }
}
