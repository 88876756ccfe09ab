# The keywords of dialect 4.5 are plain words wherever its grammar took them without applications.
class application { }
class consumes { }
class produces { }
define site($application, $consumes, $produces, $site) { }
site { a: application => 1, consumes => 2, produces => 3, site => 4 }
notice(application, consumes, produces, site)
