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


def repository_with_worktrees(home, **paths):
    git("init", cwd=home.project)
    git("commit", "--allow-empty", "-m", "first", cwd=home.project)
    for branch, path in paths.items():
        git("worktree", "add", "-b", branch, str(path), cwd=home.project)


def editing(session, path):
    return session.turn().tool("Write", {"file_path": str(path), "content": ""}, "ok").id


def test_a_removed_worktree_is_remembered_or_known_by_its_branch(home):
    far, beside = home.path / "far" / "away", home.path / "app-login"
    repository_with_worktrees(home, seen=far, login=beside)
    ours = {home.session(far).turn().id}
    assert set(home.ids("list")) == ours
    home.stop()
    for tree in (far, beside):
        git("worktree", "remove", str(tree), cwd=home.project)
    ours.add(home.session(beside, gitBranch="login").turn().id)
    home.session(home.path / "app-docs").turn()
    home.session(home.path / "app-site", gitBranch="elsewhere").turn()
    assert set(home.ids("list")) == ours


def test_a_file_is_the_same_in_every_worktree(home):
    live, gone = home.path / "live", home.path / "app.worktrees" / "gone"
    repository_with_worktrees(home, live=live)
    trees = home.project, live, gone, home.project / ".claude" / "worktrees" / "x"
    ours = {editing(home.session(tree), tree / "src" / "a.py") for tree in trees}
    editing(home.session(), home.project / "lib" / "src" / "a.py")
    editing(home.session(home.path / "other"), home.path / "other" / "src" / "a.py")
    for cwd in (home.project, live):
        assert set(home.ids("search", "--file", "./src/a.py", cwd=cwd)) == ours


def test_a_file_is_the_same_after_a_relocation(home):
    old = home.path / "old"
    (home.project / "sub").mkdir()
    ours = {editing(home.session(cwd), old / "a.py") for cwd in (old, old / "sub")}
    home.run("relocate", old, home.project)
    assert set(home.ids("search", "--file", "./a.py")) == ours
    assert home.ids("search", "--file", "./sub/a.py") == []
