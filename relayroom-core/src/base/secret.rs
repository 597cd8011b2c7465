//! Keys and tokens. Each names its project, so that it is enough on its own, and is stored only as
//! a hash. They are random, so a fast hash is safe.

use crate::World;
use relayroom_store::ProjectId;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

pub(crate) type Hash = [u8; 32];

pub(crate) fn random_text(world: &dyn World) -> String {
    let mut bytes = [0; 24];
    world.fill(&mut bytes);
    hex::encode(bytes)
}

pub(crate) fn issue(prefix: &str, project: ProjectId, world: &dyn World) -> String {
    format!("{}_{}", project.to_string().replacen("prj", prefix, 1), random_text(world))
}

pub(crate) fn project_of(prefix: &str, secret: &str) -> Option<ProjectId> {
    let (project, _) = secret.strip_prefix(prefix)?.rsplit_once('_')?;
    format!("prj{project}").parse().ok()
}

pub(crate) fn hash(secret: &str) -> Hash {
    Sha256::digest(secret).into()
}

pub(crate) fn same(a: &Hash, b: &Hash) -> bool {
    a.ct_eq(b).into()
}
