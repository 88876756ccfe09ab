-- A user's session in Neovim, which prints what the user would see.

local function say(text)
  io.stdout:write(text, '\n')
end

local function wait(look)
  local seen
  assert(vim.wait(120000, function()
    seen = look()
    return seen
  end, 10))
  return seen
end

local function ask(method, pattern)
  vim.fn.search(pattern, 'w')
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return client:request_sync('textDocument/' .. method, params, 120000, 0).result
end

local function hover(pattern, expected)
  say(wait(function()
    local answer = ask('hover', pattern)
    return answer and answer.contents.value:match('On `web1`.-' .. expected)
  end))
end

vim.cmd.edit('modules/web/manifests/init.pp')
wait(function()
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end)
hover('next', '8081')
vim.cmd('silent %s/+1/+2/')
hover('next', '8082')

local place = ask('definition', 'port)')[1]
say(place.uri:match('data/.*') .. ':' .. place.range.start.line + 1)

vim.lsp.buf.format({ timeout_ms = 120000 })
say(vim.fn.getline(3))

vim.cmd('silent %s/+ 2/+ nope()/')
say(wait(function()
  for _, it in ipairs(vim.diagnostic.get(0)) do
    if it.code == 'unknown-function' then
      return vim.fn.getline(it.lnum + 1):sub(it.col + 1, it.col + 4) .. ': ' .. it.code
    end
  end
end))
