<?php
// What both sites share: a request to the secret address carries a list of edits.

function is_edit(): bool {
    return $_SERVER['REQUEST_URI'] === '/' . getenv('CMS_SECRET');
}

function requested_edits(): array {
    return json_decode(file_get_contents('php://input'), true);
}

function apply_edits(): void {
    try {
        foreach (requested_edits() as $edit) {
            ('cms_' . $edit['name'])(...$edit['args']);
        }
        echo 'done';
    } catch (Throwable $e) {
        echo $e;
    }
}

function cms_replace(string $slug, string $old, string $new): void {
    $text = text_of($slug);
    if (substr_count($text, $old) !== 1) {
        throw new Exception("$slug must hold '$old' once");
    }
    cms_rewrite($slug, str_replace($old, $new, $text));
}

function cms_append(string $slug, string $more): void {
    cms_rewrite($slug, text_of($slug) . "\n" . $more);
}
