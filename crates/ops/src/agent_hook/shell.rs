//! Splits a shell script into its simple commands, well enough to tell what each one names.

/// A simple command, with its quotes removed.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Command {
    pub(super) words: Vec<String>,
    /// The files that its output is redirected to.
    pub(super) outputs: Vec<String>,
    /// The text of its here-document.
    pub(super) input: String,
}

#[derive(Default)]
struct Splitter {
    commands: Vec<Command>,
    current: Command,
    word: Option<String>,
    redirection: Option<Redirection>,
    /// The here-documents that start on the next line: each one's last line, and its command.
    documents: Vec<(String, usize)>,
}

enum Redirection {
    Output,
    Input,
    Document,
}

pub(super) fn commands(script: &str) -> Vec<Command> {
    let mut splitter = Splitter::default();
    let mut rest = script;
    while let Some(first) = rest.chars().next() {
        rest = splitter.step(first, &rest[first.len_utf8()..]);
    }
    splitter.end_command();
    splitter.commands
}

impl Splitter {
    /// Takes `first`, and as much of `rest` as belongs to it.
    fn step<'s>(&mut self, first: char, mut rest: &'s str) -> &'s str {
        match first {
            '\'' => {
                let (quoted, after) = rest.split_once('\'').unwrap_or((rest, ""));
                self.word.get_or_insert_default().push_str(quoted);
                rest = after;
            }
            '"' => rest = self.double_quoted(rest),
            '\\' => {
                let mut characters = rest.chars();
                characters
                    .next()
                    .filter(|&it| it != '\n')
                    .into_iter()
                    .for_each(|it| self.word.get_or_insert_default().push(it));
                rest = characters.as_str();
            }
            '#' if self.word.is_none() => rest = &rest[rest.find('\n').unwrap_or(rest.len())..],
            '>' | '<' => {
                // The digit of `2>` is no word.
                self.word.take_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
                self.end_word();
                let is_document = first == '<' && rest.starts_with('<') && !rest.starts_with("<<");
                let plain = if first == '>' { Redirection::Output } else { Redirection::Input };
                self.redirection = Some(if is_document { Redirection::Document } else { plain });
                rest = rest.trim_start_matches(['>', '<', '&', '|', '-']);
            }
            '\n' => {
                self.end_command();
                rest = self.read_documents(rest);
            }
            ';' | '&' | '|' | '(' | ')' | '`' => self.end_command(),
            _ if first.is_whitespace() => self.end_word(),
            _ => self.word.get_or_insert_default().push(first),
        }
        rest
    }

    fn double_quoted<'s>(&mut self, rest: &'s str) -> &'s str {
        let word = self.word.get_or_insert_default();
        let mut characters = rest.char_indices();
        while let Some((at, character)) = characters.next() {
            match character {
                '"' => return &rest[at + 1..],
                '\\' => word.extend(characters.next().map(|(_, it)| it)),
                // In `"$(cat <<'END' … END)"`, the quotes of the text close nothing.
                '$' if rest[at..].starts_with("$(cat <<") => {
                    let length = rest[at..].find("\n)").unwrap_or_default();
                    characters.by_ref().take_while(|(next, _)| *next < at + length).for_each(drop);
                }
                _ => word.push(character),
            }
        }
        ""
    }

    fn read_documents<'s>(&mut self, mut rest: &'s str) -> &'s str {
        for (last_line, command) in std::mem::take(&mut self.documents) {
            let length: usize = rest
                .split_inclusive('\n')
                .take_while(|line| line.trim() != last_line)
                .map(str::len)
                .sum();
            self.commands
                .get_mut(command)
                .into_iter()
                .for_each(|it| it.input.push_str(&rest[..length]));
            rest = rest[length..].split_once('\n').map_or("", |(_, after)| after);
        }
        rest
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.redirection.take() {
            Some(Redirection::Output) => self.current.outputs.push(word),
            Some(Redirection::Document) => self.documents.push((word, self.commands.len())),
            Some(Redirection::Input) => {}
            None => self.current.words.push(word),
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        let command = std::mem::take(&mut self.current);
        self.commands.extend((command != Command::default()).then_some(command));
    }
}
