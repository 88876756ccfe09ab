# Example groups. Each is a class, and each example runs in an instance of it.

module ::RSpec::Core
  class ExampleGroup
    extend Hooks
    extend ::RSpec::Matchers::DSL
    include ::RSpec::Matchers
    include ::RSpec::Mocks::ExampleMethods

    class << self
      attr_reader :description, :full_description, :place, :scoped_id

      def metadata = @metadata ||= {}
      def examples = @examples ||= []
      def children = @children ||= []
      def descendants = children.flat_map { |child| [child, *child.descendants] }
      def top_level? = superclass.equal?(ExampleGroup)
      def parent_groups = @parent_groups ||= top_level? ? [self] : [self, *superclass.parent_groups]
      def top_level_description = parent_groups.last.description
      def described_class = metadata[:described_class]
      def file_path = metadata[:file_path]
      def inspect = "RSpec::ExampleGroup(#{full_description})"

      def define_example_method(name, implied = {})
        define_singleton_method(name) do |*arguments, &block|
          text = arguments.shift unless arguments.first.is_a?(Hash)
          own = arguments.empty? ? implied : Filter.from(arguments).merge(implied)
          Example.new(self, text, own, block).tap { |example| examples << example }
        end
      end

      def define_group_method(name, implied = {})
        define_singleton_method(name) do |*arguments, &block|
          first = arguments.first.is_a?(Hash) ? [] : arguments.shift(1)
          own = Filter.from(arguments).merge(implied)
          add_group(first + arguments, own, Bunraku.place_of(block), &block)
        end
      end

      def define_nested_shared_method(name, label = 'it should behave like')
        define_singleton_method(name) do |shared, *arguments, **keywords, &block|
          add_group(["#{label} #{shared}"], {}, Bunraku.place_of(nil)) do
            include_examples(shared, *arguments, **keywords, &block)
          end
        end
      end

      # The id of the next example or group in this one.
      def next_id = "#{scoped_id}:#{examples.size + children.size + 1}"

      def let(name, &block)
        raise '#let or #subject called without a block' unless block

        # The block is a method of a module of its own, so that it can call `super()`.
        (@definitions ||= Module.new.tap { |it| include it }).define_method(name, &block)
        if block.arity == 1
          define_method(name) { @__memos.fetch(name) { @__memos[name] = super(::RSpec.current_example) } }
        else
          define_method(name) { @__memos.fetch(name) { @__memos[name] = super() } }
        end
      end

      def let!(name, &block)
        let(name, &block)
        before { __send__(name) }
      end

      def subject(name = nil, &block)
        let(name || :subject, &block)
        alias_method :subject, name if name
      end

      def subject!(name = nil, &block)
        subject(name, &block)
        before { subject }
      end

      def shared_examples(name, *arguments, &block)
        filter = Filter.from(arguments)
        filter = name if name.is_a?(Hash)
        (@shared ||= {})[name] = block
        return if filter.empty? || ::RSpec.configuration.shared_context_metadata_behavior == :apply_to_host_groups

        ::RSpec.configuration.include_context(block, filter)
      end
      alias shared_context shared_examples
      alias shared_examples_for shared_examples

      def include_examples(name, *arguments, **keywords, &block)
        shared = name.is_a?(Proc) ? name : find_shared(name)
        raise ArgumentError, "Could not find shared examples #{name.inspect}" unless shared

        class_exec(*arguments, **keywords, &shared)
        class_exec(&block) if block
      end
      alias include_context include_examples

      def take_mixin(mixin)
        return unless Filter.all?(mixin.filter, metadata)
        return if !top_level? && Filter.all?(mixin.filter, superclass.metadata)

        send(mixin.verb, mixin.subject)
      end

      # The hooks of the configuration and the groups for each example, in the order to run them.
      def example_hooks
        return @example_hooks if @hooks_known == ::RSpec::Core.hooks_added

        @hooks_known = ::RSpec::Core.hooks_added
        before, after, around = top_level? ? own_hooks(::RSpec.configuration) : superclass.example_hooks
        own = own_hooks(self)
        @example_hooks = [before + own[0], own[1] + after, around + own[2]]
      end

      # What `before(:context)` has set, for the examples and the groups within.
      def context_variables = @context_variables || {}

      def enter
        # What was set while files loaded would reach only one example, and which depends on the threads.
        ::Puppet.settings.reset if top_level?
        holder = new(top_level? ? {} : superclass.context_variables)
        (context_hooks(:before) + hooks_at(:before, :context)).each { |hook| holder.instance_exec(holder, &hook.block) }
        nil
      rescue Example::Skipped => e
        e.message
      ensure
        names = holder.instance_variables - [:@__memos]
        @context_variables = names.to_h { |name| [name, holder.instance_variable_get(name)] }
      end

      def leave
        holder = new(context_variables)
        (hooks_at(:after, :context) + context_hooks(:after)).each { |hook| holder.instance_exec(holder, &hook.block) }
      end

      protected

      def find_shared(name) = @shared&.[](name) || (superclass.find_shared(name) unless equal?(ExampleGroup))

      def describe_as(words, own, place, scoped_id)
        @place = place
        @scoped_id = scoped_id
        @description = words.size == 1 ? words.first.to_s : ::RSpec::Core.phrase(*words.first(2))
        @full_description = top_level? ? @description : ::RSpec::Core.phrase(superclass.last_words, @description)
        @metadata = superclass.metadata.merge(own)
        @metadata.update(description: @description, full_description: @full_description)
        @metadata[:file_path] = place.first.sub("#{Dir.pwd}/", './') if top_level?
        @metadata[:described_class] = words.first unless words.first.nil? || words.first.is_a?(String)
        ::RSpec::Core.derive(@metadata)
        ::RSpec.configuration.mixins.each { |mixin| take_mixin(mixin) }
      end

      def last_words = top_level? && described_class.is_a?(Module) && description == described_class.to_s ? described_class : full_description

      private

      def add_group(words, own, place, &block)
        id = equal?(ExampleGroup) ? (children.count { |it| it.place.first == place.first } + 1).to_s : next_id
        group = Class.new(self)
        children << group
        group.describe_as(words, own, place, id)
        lack = Bunraku.attempt { group.class_exec(group, &block) } if block
        group.it('could not be read to its end') { Bunraku.fail_with(lack) } if lack
        group
      end

      def own_hooks(owner) = %i[before after around].map { |position| owner.hooks_at(position, :example) }

      # The configuration's hooks run once, for the outermost group that they fit.
      def context_hooks(position)
        ::RSpec.configuration.hooks_at(position, :context).select do |hook|
          Filter.all?(hook.filter, metadata) && (top_level? || !Filter.all?(hook.filter, superclass.metadata))
        end
      end
    end

    %i[example it specify].each { |name| define_example_method(name) }
    %i[fexample fit fspecify focus].each { |name| define_example_method(name, focus: true) }
    %i[xexample xit xspecify].each { |name| define_example_method(name, skip: "Temporarily skipped with #{name}") }
    define_example_method(:skip, skip: true)
    define_example_method(:pending, pending: true)
    %i[example_group describe context].each { |name| define_group_method(name) }
    %i[fdescribe fcontext].each { |name| define_group_method(name, focus: true) }
    %i[xdescribe xcontext].each { |name| define_group_method(name, skip: "Temporarily skipped with #{name}") }
    define_nested_shared_method(:it_behaves_like, 'behaves like')
    define_nested_shared_method(:it_should_behave_like)

    def initialize(variables = {})
      @__memos = {}
      variables.each { |name, value| instance_variable_set(name, value) }
    end

    def described_class = self.class.described_class
    def is_expected = expect(subject)
    def should(matcher = nil, message = nil) = ::RSpec::Expectations.should(subject, matcher, message, true)
    def should_not(matcher = nil, message = nil) = ::RSpec::Expectations.should(subject, matcher, message, false)
    def inspect = "#<#{self.class.inspect}>"
    def skip(reason = nil) = raise(Example::Skipped, reason || Example::NO_REASON)

    def pending(reason = nil)
      raise ArgumentError, '`pending` takes no block' if block_given?

      ::RSpec.current_example.pending_message = reason || Example::NO_REASON
    end

    # A module holds this, so that one which the configuration includes can replace it.
    include(Module.new do
      def subject
        @__memos.fetch(:subject) do
          described = described_class || self.class.top_level_description
          @__memos[:subject] = described.is_a?(Class) ? described.new : described
        end
      end
    end)
  end

  # Joins descriptions. That of a method follows its class without a space.
  def self.phrase(outer = nil, inner = nil)
    return outer.to_s if inner.nil?

    outer.is_a?(Module) && inner.to_s.start_with?('#', '.', '::') ? "#{outer}#{inner}" : "#{outer} #{inner}"
  end

  def self.derive(metadata)
    ::RSpec.configuration.derivations.each { |filter, block| block.call(metadata) if Filter.all?(filter, metadata) }
  end

  # What a module that extends this declares, each group that includes it gets.
  module SharedContext
    %i[before after around let let! subject subject! describe context].each do |name|
      define_method(name) { |*arguments, &block| (@declarations ||= []) << [name, arguments, block] }
    end

    def included(group) = @declarations&.each { |name, arguments, block| group.send(name, *arguments, &block) }
  end
  ::RSpec::SharedContext = SharedContext

  %i[describe context example_group xdescribe xcontext fdescribe fcontext shared_examples shared_context shared_examples_for].each do |name|
    declare = proc { |*arguments, &block| ExampleGroup.send(name, *arguments, &block) }
    ::Module.define_method(name, &declare)
    Bunraku.main.define_singleton_method(name, &declare)
  end
end
