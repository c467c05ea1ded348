-- Does what a user would in the open file, whose use of PyTorch is at line 2, column 33. What it
-- saw is written to seen.json.

local function wait_for(what, condition)
  assert(vim.wait(600000, condition, 50), 'no ' .. what)
end

local function hover_text()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= '' then
      local buffer = vim.api.nvim_win_get_buf(window)
      return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
    end
  end
end

local function use()
  local seen = { diagnostics = {} }
  wait_for('diagnostics', function() return #vim.diagnostic.get(0) > 0 end)
  for _, each in ipairs(vim.diagnostic.get(0)) do
    table.insert(seen.diagnostics, { each.lnum + 1, each.message })
  end

  vim.api.nvim_win_set_cursor(0, { 2, 32 })
  vim.lsp.buf.hover()
  wait_for('hover', function() return hover_text() ~= nil end)
  seen.hover = hover_text()

  vim.ui.select = function(items, _, choose) choose(items[1], 1) end
  vim.lsp.buf.code_action()
  wait_for('fix', function() return vim.bo.modified end)
  vim.cmd('write')
  wait_for('runtime', function() return vim.fn.isdirectory('opferry_runtime') == 1 end)
  vim.fn.writefile({ vim.fn.json_encode(seen) }, 'seen.json')
end

local succeeded, problem = pcall(use)
if not succeeded then io.stderr:write(problem, '\n') end
vim.cmd(succeeded and 'qall!' or 'cquit')
