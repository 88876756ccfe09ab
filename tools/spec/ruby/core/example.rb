# One example, with its hooks and mocks.

module ::RSpec::Core
  class Example
    NO_REASON = 'No reason given'

    class Skipped < StandardError; end

    # What an `around` hook gets.
    class Procsy
      attr_reader :example

      def initialize(example, &inner)
        @example = example
        @inner = inner
      end

      def run = @inner.call
      def to_proc = proc { run }
      def method_missing(name, ...) = @example.public_send(name, ...)
      def respond_to_missing?(name, _) = @example.respond_to?(name)
      alias call run
    end

    attr_reader :example_group, :example_group_instance, :place, :scoped_id
    attr_accessor :pending_message, :last_expectation

    def initialize(group, text, own, block)
      @example_group = group
      @text = text&.to_s
      @block = block
      @place = Bunraku.place_of(block)
      @scoped_id = group.next_id
      @own = own
      @tags = own.empty? ? group.metadata : group.metadata.merge(own)
      ::RSpec::Core.derive(@tags = metadata) unless ::RSpec.configuration.derivations.empty?
    end

    def metadata
      @metadata ||= @tags.merge(
        description: description, full_description: full_description, line_number: place.last,
        location: location, example_group: example_group.metadata
      )
    end

    def description = @text || @generated || ''
    def full_description = "#{example_group.full_description} #{description}"
    def file_path = @tags[:file_path]
    def location = "#{file_path}:#{place.last}"
    def exception = @errors&.first

    def impossible? = !@tags.fetch(:if, true) || !!@tags[:unless]
    def tagged?(filter) = Filter.any?(filter, @tags)

    # Gives the status, the description, the reason to wait, and what was raised.
    def run
      @errors = []
      skipped = @tags[:skip] || (!@block && (@tags[:pending] || 'Not yet implemented'))
      return [:pending, description, reason(skipped), @errors] if skipped

      self.pending_message = reason(@tags[:pending]) if @tags[:pending]
      ::RSpec.current_example = self
      @example_group_instance = example_group.new(example_group.context_variables)
      take_own_mixins unless @own.empty?
      before, after, around = example_group.example_hooks
      around.empty? ? run_hooks_and_block(before, after) : run_around(around, before, after)
      @lack ? Bunraku.fail_with(@lack) : conclude
    ensure
      ::RSpec::Mocks.space.reset
      ::Puppet.settings.reset
      ::RSpec.current_example = @example_group_instance = @last_expectation = @errors = nil
    end

    private

    def reason(given) = given.is_a?(String) ? given : NO_REASON
    def fitting(hooks) = hooks.select { |hook| hook.filter.empty? || Filter.all?(hook.filter, @tags) }

    def take_own_mixins
      ::RSpec.configuration.mixins.each do |mixin|
        next if !Filter.all?(mixin.filter, @tags) || Filter.all?(mixin.filter, example_group.metadata)

        Native.unsupported('a shared context that the metadata of one example asks for') if mixin.verb == :include_context
        example_group_instance.extend(mixin.subject) unless mixin.verb == :extend
      end
    end

    def run_around(hooks, before, after)
      has_run = false
      innermost = proc { has_run = run_hooks_and_block(before, after) || true }
      outermost = fitting(hooks).reverse.inject(innermost) do |inner, hook|
        proc { example_group_instance.instance_exec(Procsy.new(self, &inner), &hook.block) }
      end
      guarded(&outermost)
      @skipped ||= 'an around hook did not run the example' unless has_run || exception
    end

    def run_hooks_and_block(before, after)
      instance = example_group_instance
      guarded do
        fitting(before).each { |hook| instance.instance_exec(self, &hook.block) }
        instance.instance_exec(self, &@block)
      end
      generate_description unless @text || @lack
      # A hook may take the mocks away.
      unheard = ::RSpec::Mocks.space.unheard
      fitting(after).each { |hook| guarded { instance.instance_exec(self, &hook.block) } }
      guarded { ::RSpec::Mocks.space.verify } unless exception
      return unless unheard && exception && !pending_message

      guarded { Native.unsupported("built-in functions that call a mock of `#{unheard}`") }
    end

    # Hooks clean up for the next example, so they run even after something is unsupported.
    def guarded(&step)
      lack = Bunraku.attempt(&step)
      @lack ||= lack
    rescue Skipped => e
      @skipped = e.message
    rescue Exception => e
      @errors << e
    end

    def generate_description
      verb, matcher = last_expectation
      @generated = "is expected #{verb} #{matcher.description}" if matcher.respond_to?(:description)
    rescue StandardError
      nil
    end

    def conclude
      return [:pending, description, @skipped, []] if @skipped && !exception
      return [exception ? :failed : :passed, description, nil, @errors] unless pending_message
      return [:pending, description, pending_message, []] if exception

      fixed = ::RSpec::Expectations::ExpectationNotMetError.new("it is pending (#{pending_message}), but it passes")
      [:failed, description, nil, [fixed]]
    end
  end
end
