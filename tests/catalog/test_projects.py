import subprocess


def git(*arguments, cwd):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=cwd, check=True, capture_output=True)


def test_a_project_is_a_repository_with_its_subfolders_and_worktrees(home):
    sub, nested, tree = home.project / "sub", home.project / "vendor", home.path / "tree"
    for folder in (sub, nested):
        folder.mkdir()
    git("init", cwd=home.project)
    git("init", cwd=nested)
    git("commit", "--allow-empty", "-m", "first", cwd=home.project)
    git("worktree", "add", str(tree), cwd=home.project)
    removed = home.project / ".claude" / "worktrees" / "gone"
    ours = {home.session(cwd).turn().id for cwd in (home.project, sub, tree, removed)}
    for cwd in (nested, home.path / "app2", home.path):
        home.session(cwd).turn()
    for cwd in (home.project, sub, tree):
        assert set(home.ids("list", cwd=cwd)) == ours
    assert set(home.ids("list", "-p", "app", cwd="/")) == ours
    assert len(home.ids("list", cwd=home.path)) == 1


def test_a_project_is_named_by_path_link_or_name(home):
    session = home.session(home.path / "Billing-API").turn().name("x")
    home.session().turn().name("y")
    (home.path / "Billing-API").mkdir()
    (home.path / "link").symlink_to(session.cwd)
    for project in (session.cwd, "../Billing-API/", "~/link", "billing-api", "bill"):
        assert home.ids("find", "-p", project) == [session.id]
    assert home.ids("find", "-p", "nothing") == []
