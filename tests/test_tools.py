from rtl_gen.tools import environment_for


def test_verilator_uses_ccache_only_where_it_can_write_and_the_user_chose_nothing(
    tmp_path, monkeypatch
):
    for tool in ("ccache", "verilator"):
        (tmp_path / tool).touch(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("OBJCACHE", "CCACHE_MAXSIZE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CCACHE_DIR", "the user's own")
    assert environment_for("verilator").keys() & {"OBJCACHE", "CCACHE_MAXSIZE"} == {"OBJCACHE"}
    monkeypatch.delenv("CCACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert environment_for("verilator")["OBJCACHE"] == "ccache"
    monkeypatch.setenv("OBJCACHE", "")
    assert environment_for("verilator")["OBJCACHE"] == ""
    monkeypatch.delenv("OBJCACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "ccache/not a folder"))
    assert "OBJCACHE" not in environment_for("verilator")
