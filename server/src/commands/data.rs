use crate::cli::{BackupOptions, MoveOptions, ResetOptions};

pub async fn backup(BackupOptions { folder, file }: BackupOptions) -> anyhow::Result<()> {
    fanfold_service::backup(&folder.data, &file).await?;
    println!("Wrote {}", file.display());
    Ok(())
}

pub async fn restore(BackupOptions { folder, file }: BackupOptions) -> anyhow::Result<()> {
    fanfold_service::restore(&file, &folder.data).await?;
    println!("Restored {}. Start it with: fanfold server --data {}", file.display(), folder.data.display());
    Ok(())
}

pub async fn reset_password(ResetOptions { folder, database_url, user }: ResetOptions) -> anyhow::Result<()> {
    let password = fanfold_service::reset_password(&folder.data, database_url.as_deref(), &user).await?;
    println!("The password of {user} is now {password}");
    Ok(())
}

pub async fn move_to_postgres(MoveOptions { folder, database_url }: MoveOptions) -> anyhow::Result<()> {
    fanfold_service::move_to_postgres(&folder.data, &database_url, |table, rows| println!("{rows:>12}  {table}"))
        .await?;
    println!(
        "All data is in PostgreSQL, and {} is as it was. Start the server with --database-url",
        folder.data.display()
    );
    Ok(())
}
