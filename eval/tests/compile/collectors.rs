//! Collectors give the same answers with their indexes as without.

use crate::compile;

#[test]
fn many_collectors_find_what_few_do() {
    let code = "
        define late() { tag 'later' @notify { 'f': } }
        @notify {
          'a': message => 'One'; 'b': message => ['one', 'two']; 'c': message => 1.0;
          'd': tag => 'x'; 'e': ; 'g': ; 'h': message => 'other';
        }
        late { 'l': }
        Notify <| withpath == 'set' and title != 'a' |> { loglevel => 'debug' }
        Notify <| message == 'ONE' or message == 1 |>
        Notify <| tag == 'x' |> { withpath => 'set' }
        Notify <| tag == 'later' and title == 'F' |>
    ";
    let idle = "Notify <| title == 'none' |>\n".repeat(50);
    for code in [code.to_owned(), idle + code] {
        let catalog = compile(&code).result.unwrap();
        let notices = catalog.resources.iter().filter(|resource| &*resource.type_name == "Notify");
        assert_eq!(notices.map(|resource| &*resource.title).collect::<String>(), "abcdf");
        assert_eq!(
            catalog.resource("Notify", "d").unwrap().parameter("loglevel"),
            Some(&"debug".into())
        );
    }
}
