use auth_domain::Result;
use auth_domain::email::Email;
use auth_domain::entity::member::{Member, MemberRole};
use auth_domain::entity::workspace::Workspace;
use auth_domain::id::{MemberId, WorkspaceId};

use crate::db::Record;
use crate::{Conn, Page, Tx};

record!(Member, "members", [id, workspace_id, email, role, created_at]);

pub async fn find(conn: &mut Conn, workspace: WorkspaceId, id: MemberId) -> Result<Option<Member>> {
    conn.optional(select!(Member, "WHERE id = $1 AND workspace_id = $2"), &[&id, &workspace]).await
}

pub async fn list(conn: &mut Conn, workspace: WorkspaceId, page: Page) -> Result<Vec<Member>> {
    conn.all(
        select!(Member, "WHERE workspace_id = $1 AND id > $2 ORDER BY id LIMIT $3"),
        &[&workspace, &page.above(), &page.limit],
    )
    .await
}

pub async fn exists(conn: &mut Conn, email: &Email) -> Result<bool> {
    conn.exists(sql!("SELECT 1 FROM members WHERE email = $1 LIMIT 1"), &[email]).await
}

/// An address's Workspaces, oldest first, from `first` on.
pub async fn memberships(
    conn: &mut Conn,
    email: &Email,
    first: WorkspaceId,
    limit: i64,
) -> Result<Vec<(Member, Workspace)>> {
    let query = sql!(
        "SELECT {}, {} FROM members JOIN workspaces ON workspaces.id = members.workspace_id
         WHERE members.email = $1 AND members.workspace_id >= $2 ORDER BY members.workspace_id LIMIT $3",
        Member::qualified_columns(),
        Workspace::qualified_columns()
    );
    conn.all(query, &[email, &first, &limit]).await
}

pub async fn has_another_owner(conn: &mut Conn, member: &Member) -> Result<bool> {
    let query = sql!("SELECT 1 FROM members WHERE workspace_id = $1 AND id <> $2 AND role = $3 LIMIT 1");
    conn.exists(query, &[&member.workspace_id, &member.id, &MemberRole::Owner]).await
}

pub async fn set_role(tx: &mut Tx, id: MemberId, role: MemberRole) -> Result<()> {
    tx.write(sql!("UPDATE members SET role = $2 WHERE id = $1"), &[&id, &role]).await
}

pub async fn delete(tx: &mut Tx, id: MemberId) -> Result<()> {
    tx.write(sql!("DELETE FROM members WHERE id = $1"), &[&id]).await
}
