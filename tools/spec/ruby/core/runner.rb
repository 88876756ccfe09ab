# What the runner asks of the DSL.

module ::RSpec::Core::Runner
  OUTPUT = $stdout = $stderr = StringIO.new

  class << self
    def prepare(variables, load_path, included, excluded)
      ENV.update(variables.to_h)
      $LOAD_PATH.unshift(*load_path)
      @included, @excluded = [included, excluded].map { |tags| tags.to_h { |name, value| [name.to_sym, tag_value(value)] } }
    end

    def require_library(name) = require(name)
    def load_file(path) = load(path)
    def groups = ::RSpec::Core::ExampleGroup.children
    def loaded_files = $LOADED_FEATURES
    def take_output = OUTPUT.string.byteslice((@taken || 0)..).tap { @taken = OUTPUT.string.bytesize }

    # Whether no filter rules an example out, and whether the wanted tags are its own.
    def standing(example)
      configuration = ::RSpec.configuration
      excluded = @all_excluded ||= configuration.exclusion_filter.except(*@included.keys).merge(@excluded)
      included = @all_included ||= configuration.inclusion_filter.merge(@included)
      [!example.impossible?, !example.tagged?(excluded), included.empty? || example.tagged?(included)]
    end

    def runs_all_if_none_is_tagged = @included.empty? && ::RSpec.configuration.run_all_when_everything_filtered

    def run_suite_hooks(position)
      holder = ::RSpec::Core::ExampleGroup.new
      ::RSpec.configuration.hooks_at(position, :suite).each { |hook| holder.instance_exec(holder, &hook.block) }
    end

    private

    def tag_value(text) = text.nil? ? true : { 'true' => true, 'false' => false, 'nil' => nil }.fetch(text) { text.delete_prefix(':') }
  end
end
