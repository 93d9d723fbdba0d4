//! The database holds secrets, so only the server's user may read what it writes.

use std::{
    fs::{self, DirBuilder, File, OpenOptions},
    io,
    path::Path,
};

/// Opens a file for writing. One that this creates is private, and so are the files that SQLite puts beside it.
pub fn file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Creates the data folder if need be, and closes it and all that is Fanfold's in it to other users.
pub fn data_folder(data: &Path) -> io::Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(data)?;

    let (own, foreign): (Vec<_>, Vec<_>) = fs::read_dir(data)?.flatten().partition(|entry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|name| matches!(name, "lock" | "index") || name.starts_with("fanfold.db"))
    });
    for path in own.iter().map(fs::DirEntry::path) {
        if let Err(error) = close_to_others(&path) {
            tracing::warn!(%error, path = %path.display(), "other users may be able to read this");
        }
    }
    // A folder such as /tmp must stay usable, and a mounted volume may be root's. The files are private all the same.
    if foreign.is_empty() {
        _ = close_to_others(data);
    }
    Ok(())
}

fn close_to_others(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(path, PermissionsExt::from_mode(path.metadata()?.permissions().mode() & 0o700))?;
    }
    Ok(())
}
