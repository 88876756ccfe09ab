# The providers that Puppet offers as parents, as far as a provider's file calls them while it loads.

class Puppet::Provider::ParsedFile
  class << self
    attr_accessor :default_target, :filetype, :target, :line_separator, :trailing_separator

    def text_line(*) = nil
    def record_line(*) = nil
  end

  %i[exists? create destroy flush].each { |method| define_method(method) { BunrakuAgent.ask_machine } }
end

class Puppet::Provider::NameService
  class << self
    def options(*) = nil
    def verify(*) = nil
    def autogen_defaults(*) = nil
  end
end
