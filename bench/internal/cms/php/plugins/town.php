<?php
// Keeps WordPress from calling out, and does what a town's plugins do.
add_filter('pre_http_request', fn(): WP_Error => new WP_Error('blocked', 'No requests are made.'));
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_option_show_avatars', fn(): string => '0');

add_action('wp_body_open', function (): void {
    if (get_option('town_alert') && !is_front_page()) {
        printf('<div role="alert">%s</div>', esc_html(get_option('town_alert')));
    }
});

add_shortcode('updated', fn(): string => 'Last updated: ' . esc_html(get_option('town_updated', '1 September 2026')));
add_shortcode('booking', fn(): string => sprintf('<a href="https://booking.example/hall?k=%s">Book the hall</a>', bin2hex(random_bytes(4))));
add_shortcode('visitors', function (): string {
    update_option('town_visitors', $count = get_option('town_visitors', 5000) + 1);
    return "You are gardener number $count to stop by.";
});
