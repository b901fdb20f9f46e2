//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"maps"
	"strings"
	"time"
)

// writeClaudeCodeLog writes one synthetic log of about size bytes, shaped like a real
// one. A reply takes a line for each block, every line has the usual envelope,
// toolUseResult repeats each result, and progress lines come between.
func writeClaudeCodeLog(w *bufio.Writer, text *textMaker, size int) {
	l := claudeLog{w: w, text: text, session: text.uuid(), now: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
	for turn := 0; l.size < size; turn++ {
		if turn%8 == 0 {
			l.request()
		}
		l.work()
		if turn%8 == 7 {
			l.reply(object{"type": "text", "text": text.text(600)})
			l.add(object{"type": "system", "subtype": "turn_duration", "durationMs": text.IntN(90_000), "isMeta": false})
		}
	}
}

type claudeLog struct {
	w       *bufio.Writer
	text    *textMaker
	session string
	last    any // the uuid of the last line, or nil
	now     time.Time
	size    int
}

func (l *claudeLog) write(line object) {
	l.size += must(l.w.Write(append(must(json.Marshal(line)), '\n')))
}

// add writes a line of the conversation.
func (l *claudeLog) add(keys object) {
	id := l.text.uuid()
	l.now = l.now.Add(time.Duration(l.text.IntN(4000)) * time.Millisecond)
	line := object{
		"parentUuid": l.last, "isSidechain": false, "userType": "external", "cwd": "/home/user/project", "sessionId": l.session,
		"version": "2.1.50", "gitBranch": "main", "slug": "synthetic-benchmark-log", "uuid": id, "timestamp": l.now.Format("2006-01-02T15:04:05.000Z"),
	}
	maps.Copy(line, keys)
	l.write(line)
	l.last = id
}

func (l *claudeLog) id(prefix string) string {
	return prefix + strings.ReplaceAll(l.text.uuid(), "-", "")[:24]
}

func (l *claudeLog) request() {
	l.write(object{"type": "file-history-snapshot", "messageId": l.text.uuid(), "snapshot": object{"trackedFileBackups": object{}}, "isSnapshotUpdate": false})
	l.add(object{"type": "user", "message": object{"role": "user", "content": l.text.text(300)}, "permissionMode": "default"})
}

func (l *claudeLog) reply(blocks ...object) {
	id, request := l.id("msg_"), l.id("req_")
	usage := object{
		"input_tokens": 3, "cache_creation_input_tokens": l.text.IntN(3000), "cache_read_input_tokens": l.size / 8, "output_tokens": l.text.IntN(600),
		"cache_creation": object{"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": l.text.IntN(3000)}, "service_tier": "standard",
	}
	for _, block := range blocks {
		l.add(object{"type": "assistant", "requestId": request, "message": object{
			"model": "aster", "id": id, "type": "message", "role": "assistant", "content": []object{block},
			"stop_reason": nil, "stop_sequence": nil, "usage": usage,
		}})
	}
}

// work writes one call and its result: a command, a file that is read, or an edit.
func (l *claudeLog) work() {
	text, call := l.text, l.id("toolu_")
	file := "/home/user/project/" + text.word() + ".py"
	tool, result := "Bash", text.text(100+text.IntN(2500))
	input := object{"command": text.text(60), "description": text.word()}
	details := object{"stdout": result, "stderr": "", "interrupted": false, "isImage": false}
	switch text.IntN(4) {
	case 0:
		tool, input, result = "Read", object{"file_path": file}, text.text(500+text.IntN(8000))
		details = object{"type": "text", "file": object{"filePath": file, "content": result, "numLines": strings.Count(result, "\n"), "startLine": 1}}
	case 1:
		before, after := text.text(300), text.text(400)
		tool, input, result = "Edit", object{"file_path": file, "old_string": before, "new_string": after}, "The file "+file+" has been updated."
		details = object{"filePath": file, "oldString": before, "newString": after, "originalFile": text.text(3000), "userModified": false}
	}
	l.reply(
		object{"type": "thinking", "thinking": text.text(100 + text.IntN(700)), "signature": l.id("") + l.id("") + l.id("") + l.id("")},
		object{"type": "text", "text": text.text(100)},
		object{"type": "tool_use", "id": call, "name": tool, "input": input},
	)
	caller := l.last
	l.add(object{"type": "progress", "toolUseID": call, "parentToolUseID": call, "data": object{
		"type": "hook_progress", "hookEvent": "PostToolUse", "hookName": "PostToolUse:" + tool, "command": "callback",
	}})
	l.last = caller
	l.add(object{"type": "user", "toolUseResult": details, "sourceToolAssistantUUID": caller, "message": object{
		"role": "user", "content": []object{{"tool_use_id": call, "type": "tool_result", "content": result}},
	}})
}
