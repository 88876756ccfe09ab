if true { class web { } }
class string { function f() { } }
